"""Implements `nexo-mail triage`, which syncs and sorts the mail now and prints the briefing."""

from argparse import ArgumentTypeError
from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from apps.core.addresses import ADDRESS
from apps.core.arguments import day, timestamp
from apps.core.errors import Problem
from apps.core.models import Preferences
from apps.core.text import printable
from apps.mail.connectors import connector_for
from apps.mail.models import Source
from apps.mail.sources import file_source
from apps.pipeline.commands import BriefingCommand
from apps.pipeline.outcomes import planned_sources
from apps.pipeline.starting import choose_models, start_triage
from apps.runs.models import Json


class Command(BriefingCommand):
    help = "Triage your mail now and print the briefing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="*", metavar="PATH", help="cover only these mail files or folders")
        parser.add_argument(
            "--me", action="extend", type=addresses, default=[], metavar="ADDRESS", help="an address of yours"
        )
        parser.add_argument("--since", type=day, metavar="DATE", help="the window's first day")
        parser.add_argument(
            "--now", type=timestamp, metavar="TIMESTAMP", help="set the clock, to replay old mail"
        )
        parser.add_argument(
            "--judge-again", action="store_true", help="have the model judge the window again"
        )
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        choose_models(options["model"])  # A mistyped alias stops the command before anything is stored.
        Preferences.add_addresses(options["me"])
        sources = add_paths(options["paths"]) or planned_sources(Source.objects.all())
        if not sources:
            raise Problem(
                "There is no mail to read; give a path, or add an inbox with `nexo-mail source add`."
            )
        now = options["now"]
        if now and not now.tzinfo:
            now = now.replace(tzinfo=Preferences.load().zone)
        self.follow(
            lambda: start_triage(
                sources,
                "command",
                inline=True,
                now=now,
                **{name: options[name] for name in ("since", "model", "judge_again")},
            ),
            options["format"],
            in_full=options["full"],
        )


def add_paths(paths: list[str]) -> list[Json]:
    """Stores each path as a file source, and returns the sources for the run's plan.

    A mistyped path is named in this briefing, but is not kept to trouble later ones.
    """
    sources: dict[str, Json] = {}
    for path in paths:
        with transaction.atomic():
            source = file_source(path)
            if not source.pk and (fault := connector_for(source).unavailable()):
                sources[source.target] = {
                    "id": None,
                    "name": source.name,
                    "reason": printable(fault),
                }
                continue
            source.save()
        sources[source.target] = {"id": source.pk, "name": source.name}  # It is read even if switched off.
    return list(sources.values())


def addresses(text: str) -> list[str]:
    if found := ADDRESS.findall(text):
        return found
    raise ArgumentTypeError(f"{text!r} is no email address")
