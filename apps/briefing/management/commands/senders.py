"""Implements `nexo-mail senders`, which lists who writes, how much, and whether the reader answers."""

from typing import Any

from django.core.management import CommandParser

from apps.briefing.senders import all_senders, with_unsubscribe_links
from apps.core.commands import NexoCommand

FIELDS = ("sender_email", "messages", "answered", "bucket", "unsubscribe")


class Command(NexoCommand):
    help = "List who writes to you, how much, and whether you answer."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=["text", "json"], default="text")

    def handle(self, *args: Any, **options: Any) -> None:
        rows = [{name: getattr(s, name) for name in FIELDS} for s in with_unsubscribe_links(all_senders())]
        if options["format"] == "json":
            self.say_json(rows)
        elif rows:
            cells = [["" if value is None else str(value) for value in row.values()] for row in rows]
            self.say_table([["Sender", "Messages", "Answered", "Mostly", "Unsubscribe"], *cells])
        else:
            self.warn("No mail is stored yet; `nexo-mail triage` reads it.")
