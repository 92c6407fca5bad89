"""Implements `nexo-mail backup`, which writes everything that is stored to one file."""

from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.operations.backups import back_up


class Command(NexoCommand):
    help = "Write everything that is stored to one file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        back_up(options["file"].expanduser())
        self.say(f"Wrote {options['file']}. It holds your mail and passwords, so keep it private.")
