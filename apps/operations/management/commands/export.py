"""Implements `nexo-mail export`, which writes the reader's rules and skills to a folder."""

from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.operations.export_import import RULES, SKILLS, export


class Command(NexoCommand):
    help = "Write your rules and skills to a new folder."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER")

    def handle(self, *args: Any, **options: Any) -> None:
        export(folder := options["folder"].expanduser())
        self.say(f"Wrote {folder / RULES} and {folder / SKILLS}.")
