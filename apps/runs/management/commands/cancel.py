"""Implements `nexo-mail cancel`, which stops a run."""

from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.runs import lifecycle


class Command(NexoCommand):
    help = "Stop a run. What it has stored is kept."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", type=int, metavar="RUN")

    def handle(self, *args: Any, **options: Any) -> None:
        run = lifecycle.find(options["run"])
        lifecycle.cancel(run)
        self.say(f"{run} is cancelled.")
