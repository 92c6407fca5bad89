"""Implements `nexo-mail import`, which reads back the rules and skills that `export` wrote."""

from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.followups.reconcile import reconcile
from apps.operations.export_import import import_from


class Command(NexoCommand):
    help = "Read back the rules and skills that `export` wrote."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER")

    def handle(self, *args: Any, **options: Any) -> None:
        changed = import_from(options["folder"].expanduser(), self.warn)
        reconcile()
        self.say(f"{changed} Whatever they replaced is in its history.")
