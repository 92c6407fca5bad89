"""Implements `nexo-mail restore`, which replaces the database with a backup."""

from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.core.errors import Problem
from apps.mail.models import Source
from apps.operations.backups import check_backup, is_damaged, restore, set_damaged_aside
from apps.runs.models import ACTIVE, Run
from apps.runs.recovery import interrupt_abandoned


class Command(NexoCommand):
    help = "Bring a backup back."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--replace", action="store_true", help="discard what is stored now")

    def prepare(self, options: dict[str, Any]) -> None:
        if is_damaged():
            if not options["replace"]:
                raise Problem("The present database is damaged; add --replace to set it aside and restore.")
            check_backup(options["file"].expanduser())
            self.warn(f"The damaged database is kept as {set_damaged_aside()}.")
        super().prepare(options)

    def handle(self, *args: Any, **options: Any) -> None:
        if Source.objects.exists() and not options["replace"]:
            raise Problem("This installation has data of its own; add --replace to discard it.")
        interrupt_abandoned(Run.objects.all())
        if run := Run.objects.filter(status__in=ACTIVE).first():
            raise Problem(f"{run} is under way; wait for it, or cancel it.")
        restore(options["file"].expanduser())
        self.say(f"Restored {options['file']}.")
