"""Implements `nexo-mail skill`, which lists, imports, exports, compares and resets skills."""

from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.core.errors import UsageProblem
from apps.skills import shipped
from apps.skills.models import Skill
from apps.skills.packages import read_package, write_package


class Command(NexoCommand):
    help = "List, import, export, compare or reset skills."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("list", help="List the skills.")
        importing = actions.add_parser("import", help="Add a skill from its folder, or replace its namesake.")
        importing.add_argument("folder", type=Path, metavar="FOLDER")
        exporting = actions.add_parser("export", help="Write a skill's folder inside FOLDER.")
        exporting.add_argument("name", metavar="NAME")
        exporting.add_argument("folder", type=Path, nargs="?", default=Path(), metavar="FOLDER")
        actions.add_parser("diff", help="Show what a reset would change.").add_argument(
            "name", metavar="NAME"
        )
        actions.add_parser("reset", help="Go back to the shipped skill.").add_argument("name", metavar="NAME")

    def handle(self, *args: Any, **options: Any) -> None:
        match options["action"]:
            case "list":
                self.say_table([[skill.name, shipped.edit_status(skill)] for skill in Skill.objects.all()])
            case "import":
                self.import_from(options["folder"].expanduser())
            case "export":
                self.say(f"Wrote {write_package(named(options['name']), options['folder'].expanduser())}.")
            case "diff":
                self.say(shipped.difference(named(options["name"])) or "It is as shipped.")
            case "reset":
                shipped.reset(skill := named(options["name"]))
                self.say(f"{skill} is as shipped. Your version is in its history.")

    def import_from(self, path: Path) -> None:
        skill = read_package(path.parent if path.name.lower() == "skill.md" else path, self.warn)
        stored = Skill.objects.filter(name=skill.name).first()
        shipped.replace(stored, skill, "Imported")
        if stored:
            self.say(f"Replaced {skill}. Its earlier text is in its history.")
        else:
            self.say(f"Added {skill}. Attach it to an agent or a source under Settings, Skills.")


def named(name: str) -> Skill:
    if skill := Skill.objects.filter(name=name.strip().lower()).first():
        return skill
    raise UsageProblem(f"There is no skill {name!r}; `nexo-mail skill list` lists them.")
