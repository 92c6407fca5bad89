"""Implements `nexo-mail logs`, which prints a run's events."""

from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.core.models import Preferences
from apps.runs import lifecycle


class Command(NexoCommand):
    help = "Print a run's events in order."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", type=int, metavar="RUN")
        parser.add_argument("--format", choices=["text", "json"], default="text")

    def handle(self, *args: Any, **options: Any) -> None:
        zone = Preferences.load().zone
        events: list[dict[str, Any]] = [
            {
                "seq": event.seq,
                "type": event.type,
                "at": event.at.astimezone(zone).isoformat(timespec="milliseconds"),
                "data": event.data,
                "text": event.text,
            }
            for event in lifecycle.find(options["run"]).events.all()
        ]
        if options["format"] == "json":
            self.say_json(events)
        else:
            self.say_table([[str(event[name]) for name in ("seq", "at", "type", "text")] for event in events])
