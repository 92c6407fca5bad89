"""Implements `nexo-mail files`, which lists a run's files or prints one of them."""

import sys
from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.core.errors import UsageProblem
from apps.runs import lifecycle


class Command(NexoCommand):
    help = "List a run's files, or print one of them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", type=int, metavar="RUN")
        parser.add_argument("name", nargs="?", metavar="NAME", help="such as dashboard.html")

    def handle(self, *args: Any, **options: Any) -> None:
        run = lifecycle.find(options["run"])
        names = list(run.artifacts.order_by("name").values_list("name", flat=True))
        if not options["name"]:
            self.say_table([[name] for name in names])
        elif options["name"] in names:
            sys.stdout.buffer.write(run.artifacts.get(name=options["name"]).content)
        else:
            raise UsageProblem(f"{run} has no file {options['name']!r}; it has {', '.join(names) or 'none'}.")
