"""Implements `nexo-mail show`, which prints mail files as they are parsed, and stores nothing."""

import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.core.errors import Problem
from apps.core.models import Preferences
from apps.core.text import printable
from apps.mail.connectors.base import Fetched, Unreadable
from apps.mail.connectors.files.connector import list_files, read_file
from apps.mail.reading.body_reader import BodyReader
from apps.mail.reading.parse import parse


class Command(NexoCommand):
    help = "Print mail files as Nexo Mail reads them. Stores nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--format", choices=["text", "json"], default="text")

    def handle(self, *args: Any, **options: Any) -> None:
        zone = Preferences.load().zone
        shown, faults = [], 0
        with closing(BodyReader()) as reader:
            for file, item in (pair for path in options["paths"] for pair in items_under(path)):
                if isinstance(item, Unreadable):
                    self.warn(item.reason)
                    faults += 1
                    continue
                parsed = parse(item.raw, reader)
                if parsed.left_out:
                    self.warn(f"{file}: {parsed.left_out}")
                received_at = parsed.received_at or item.provider_time
                shown.append(
                    {
                        "file": printable(str(file)),
                        "message_id": parsed.message_id or None,
                        "subject": parsed.subject,
                        "sender_email": parsed.sender_email or None,
                        "received_at": received_at
                        and received_at.astimezone(zone).isoformat(timespec="seconds"),
                        "text": f"{parsed.text}\n\n{parsed.attached}".strip(),
                        "quoted": parsed.quoted,
                        "signature": parsed.signature,
                        "calendar": parsed.calendar or None,
                        "markup": parsed.markup,
                        "left_out": parsed.left_out or None,
                    }
                )
        if options["format"] == "json":
            self.say_json(shown)
        else:
            for message in shown:
                self.say(LAYOUT.format_map(message))
        if faults and not shown:
            sys.exit(1)


LAYOUT = "File:    {file}\nFrom:    {sender_email}\nDate:    {received_at}\nSubject: {subject}\n\n{text}\n\n"


def items_under(root: Path) -> Iterator[tuple[Path, Fetched | Unreadable]]:
    try:
        files, faults = list_files(root)
    except Problem as problem:
        files, faults = [], [Unreadable(str(problem))]
    yield from ((root, fault) for fault in faults)
    for file in files:
        yield from ((file, item) for item in read_file(file, root))
