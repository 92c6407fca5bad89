"""Defines the base classes of commands that follow a run in the terminal and print its result."""

import json
import sys
from collections.abc import Callable
from io import BytesIO, TextIOWrapper

from django.core.management import CommandParser

from apps.briefing.build import build_briefing
from apps.briefing.cards import MOST_TODAY
from apps.briefing.digest import from_digest
from apps.briefing.facts import CardLimits
from apps.briefing.models import Narration
from apps.briefing.terminal import print_briefing
from apps.briefing.types import Briefing
from apps.briefing.visits import note_look, visits_now
from apps.core.commands import NexoCommand
from apps.core.triage_schedule import TRIAGE
from apps.harness import approvals
from apps.pipeline.plan import Plan
from apps.pipeline.reconcile import reconciled_facts
from apps.runs import inline
from apps.runs.models import Event, Run, Status

# `nexo-mail logs` has these; as progress they would drown the rest.
DETAIL = ("model.call", "model.result", "tool.", "artifact.", "run.queued", "eval.progress")


class RunCommand(NexoCommand):
    def print_result(self, run: Run) -> None:
        """Prints the result of any workflow's run: its answer if it has one, or what it waits for."""
        if run.status == Status.DONE:
            answer = run.artifacts.filter(name="answer.json").first()
            self.say_json(json.loads(answer.content) if answer else run.result)
            return
        self.warn(run.reason or f"{run} is {run.status}.")
        for call in approvals.pending(run):
            if call.is_renewed:
                self.warn(
                    "Something changed after it was proposed, so it was not done. It would now do this."
                )
            self.say(f"Call {call.pk}: {call.tool} {call.arguments}\n{call.preview}".strip())
            self.warn(f"Decide with `nexo-mail resume {run.pk} --approve {call.pk}`, or --refuse.")
        sys.exit(3 if run.status == Status.SUSPENDED else 1)


class BriefingCommand(RunCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--model", metavar="ALIAS", help="use this model in place of the default")
        parser.add_argument("--format", choices=["text", "markdown", "json"], default="text")
        parser.add_argument("--full", action="store_true", help="on a terminal, print more than the morning")

    def follow(self, begin: Callable[[], Run], format: str, *, in_full: bool) -> None:
        run = inline.when_free(begin, on_wait=lambda: self.warn("Waiting for the active triage to end."))
        run = inline.drive(run, self.show_progress)
        if run.status not in (Status.DONE, Status.SUSPENDED):
            sys.exit(1)
        if run.workflow != TRIAGE:
            self.print_result(run)
            return
        content = run.artifacts.get(name="inbox-digest.md" if format == "markdown" else "digest.json").content
        if format == "text":
            self.warn("")
            if in_full or not sys.stdout.isatty():
                print_briefing(from_digest(content), in_full=True)
            else:
                self.print_morning(Plan.of(run.payload), from_digest(content))
        else:
            self.print_file(content)
        if run.status == Status.SUSPENDED:
            sys.exit(3)
        if not any(source["status"] in ("done", "partial") for source in (run.result or {})["sources"]):
            sys.exit(1)

    def print_morning(self, plan: Plan, published: Briefing) -> None:
        """Prints the briefing's first screen.

        A digest does not say what is new to the reader, so this reads the database.
        """
        facts = reconciled_facts(plan, visits_now().read_up_to, CardLimits(MOST_TODAY))
        briefing = build_briefing(facts, published.sources, list(Narration.objects.all()), [])
        briefing.headline, briefing.notices = published.headline, published.notices
        print_briefing(briefing, in_full=False)
        note_look(briefing.newest)

    def print_file(self, content: bytes) -> None:
        """Prints a file in pieces, as the whole of a large digest takes hundreds of megabytes as text."""
        file = TextIOWrapper(BytesIO(content), "utf-8", newline="")
        while piece := file.read(2**20):
            self.stdout.write(piece, ending="")
        if not content.endswith(b"\n"):
            self.stdout.write("")

    def show_progress(self, event: Event) -> None:
        if not event.type.startswith(DETAIL):
            self.warn(event.text)
