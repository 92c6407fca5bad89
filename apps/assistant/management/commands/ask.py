"""Implements `nexo-mail ask`, which answers a question about the stored mail."""

import sys
from typing import Any

from django.core.management import CommandParser

from apps.assistant.draft_formats import DRAFT
from apps.assistant.workflows import start_asking, stored_answer
from apps.briefing.outline import day
from apps.harness import approvals
from apps.pipeline.commands import RunCommand
from apps.runs import inline, lifecycle
from apps.runs.models import Json, Run, Status


class Command(RunCommand):
    help = "Ask a question about your stored mail."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("question", nargs="+", metavar="QUESTION")
        parser.add_argument("--model", metavar="ALIAS", help="use this model in place of the default")
        parser.add_argument("--format", choices=["text", "json"], default="text")

    def handle(self, *args: Any, **options: Any) -> None:
        run = inline.drive(start_asking(" ".join(options["question"]), options["model"], inline=True))
        while run.status == Status.SUSPENDED and sys.stdin.isatty():
            for call in approvals.pending(run):
                self.warn(f"{call.preview}\nApply this? [y/N]")
                approvals.decide(run, call.pk, approve=sys.stdin.readline().strip().lower() in ("y", "yes"))
            run = inline.drive(lifecycle.resume(run, inline=True))
        if not (answer := stored_answer(run)):
            self.print_result(run)
        elif options["format"] == "json":
            self.say_json(answer)
        else:
            self.print_answer(run, answer)

    def print_answer(self, run: Run, answer: Json) -> None:
        self.say(answer["text"])
        for cited in answer["cites"]:
            self.say(f"  [{cited['id']}] {cited['sender']}, {day(cited['received_at'])}: {cited['subject']}")
        if draft := answer["draft"]:
            self.say(f"\nTo: {draft['to']}\nSubject: {draft['subject']}\n\n{draft['text']}")
            self.warn(f"\nNothing was sent. `nexo-mail files {run.pk} {DRAFT}` prints it as a file.")
