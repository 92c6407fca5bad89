import json
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.skills.models import Skill
from apps.skills.packages import write_package
from apps.triage.models import SenderRule


class Command(NexoCommand):
    help = "Write your rules and skills to a new folder."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER")

    def handle(self, *args: Any, **options: Any) -> None:
        folder = options["folder"].expanduser()
        for skill in Skill.objects.all():
            write_package(skill, folder / "skills")
        rules = list(SenderRule.objects.values("match", "pattern", "effect", "financial", "currency"))
        (folder / "rules.json").write_text(json.dumps(rules, indent=1, ensure_ascii=False) + "\n", "utf-8")
        self.say(f"Wrote {folder / 'rules.json'} and {folder / 'skills'}.")
