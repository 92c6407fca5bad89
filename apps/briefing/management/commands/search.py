"""Implements `nexo-mail search`, which searches the stored mail with Gmail's operators."""

import re
from typing import Any

from django.core.management import CommandParser

from apps.briefing.search import find, read_back_to
from apps.briefing.search_query import read_query
from apps.core.commands import NexoCommand
from apps.core.errors import UsageProblem
from apps.core.models import Preferences
from apps.core.text import one_line

MOST_RESULTS = 1000
EXCLUSION = re.compile(r"-(?!-|h$|\d+$)")


class Command(NexoCommand):
    help = "Search your stored mail, with Gmail's operators."

    def run_from_argv(self, argv: list[str]) -> None:
        """Keeps a word such as -receipt in the query, by a leading space that hides it from argparse."""
        super().run_from_argv([f" {each}" if EXCLUSION.match(each) else each for each in argv])

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("query", nargs="+", metavar="QUERY")
        parser.add_argument("--limit", type=int, default=20, metavar="N", help="how many to list")
        parser.add_argument("--format", choices=["text", "json"], default="text")

    def handle(self, *args: Any, **options: Any) -> None:
        if not 1 <= options["limit"] <= MOST_RESULTS:
            raise UsageProblem(f"--limit is 1 to {MOST_RESULTS}.")
        hits, zone = (
            find(read_query(" ".join(options["query"])), 0, options["limit"]),
            Preferences.load().zone,
        )
        if options["format"] == "json":
            fields = ("id", "message_id", "subject", "sender_email", "received_at", "snippet")
            rows = [vars(hit) | {"received_at": hit.received_at.astimezone(zone).isoformat()} for hit in hits]
            self.say_json([{name: row[name] for name in fields} for row in rows])
            return
        for hit in hits:
            about = f"{hit.received_at.astimezone(zone):%Y-%m-%d} {one_line(hit.sender, 40)}"
            self.say(f"[{hit.id}] {about}: {one_line(hit.subject, 100)}\n    {hit.snippet}")
        if not hits:
            self.warn("No stored message matches.")
        if since := read_back_to():
            self.warn(
                f"Mail was read back to {since.astimezone(zone):%Y-%m-%d}; `triage --since DATE` reads more."
            )
