"""Implements `nexo-mail resume`, which continues a paused run, and approves or refuses its tool call."""

from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from apps.core.errors import Problem
from apps.harness import approvals
from apps.pipeline.commands import BriefingCommand
from apps.pipeline.starting import resume_run
from apps.runs import lifecycle, recovery
from apps.runs.models import ACTIVE, RESUMABLE, Run


class Command(BriefingCommand):
    help = "Continue a suspended or interrupted run and print its result."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", nargs="?", type=int, metavar="RUN", help="default: the newest such run")
        decision = parser.add_mutually_exclusive_group()
        decision.add_argument("--approve", type=int, metavar="CALL", help="allow the call that it waits on")
        decision.add_argument("--refuse", type=int, metavar="CALL", help="refuse that call")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        recovery.interrupt_abandoned(Run.objects.all())
        wanted = Run.objects.all() if options["run"] is None else Run.objects.filter(pk=options["run"])
        newest = wanted.filter(status__in=[*ACTIVE, *RESUMABLE]).first()
        if newest and newest.is_active:
            self.warn(f"Waiting to see whether anything still works on {newest}…")
            recovery.wait_until_abandoned(newest)
        run = (
            Run.objects.filter(status__in=RESUMABLE).first()
            if options["run"] is None
            else lifecycle.find(options["run"])
        )
        if not run:
            raise Problem("No run is suspended or interrupted; `nexo-mail triage` starts a new one.")

        @transaction.atomic
        def resume() -> Run:
            if call := options["approve"] or options["refuse"]:
                approvals.decide(run, call, approve=bool(options["approve"]))
            return resume_run(run, options["model"], inline=True)

        self.follow(resume, options["format"], in_full=options["full"])
