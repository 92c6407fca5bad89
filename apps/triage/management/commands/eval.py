"""Implements `nexo-mail eval`, which scores a model or the built-in classifier."""

import json
import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.core.errors import UsageProblem
from apps.core.text import counted, one_line
from apps.harness.selection import chosen_name, model_named
from apps.runs import inline, lifecycle
from apps.runs.models import Event, Json, Status
from apps.triage.agent.definition import SOURCE_AGENT
from apps.triage.evaluation.replies import replay
from apps.triage.workflows import REPORT, evaluate

BUILTIN = "builtin"
MISSES_SHOWN = 30


class Command(NexoCommand):
    help = "Score a model, or the built-in classifier, on labelled mail or against your own replies."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "folder", nargs="?", type=Path, metavar="FOLDER", help="default: your own corrections"
        )
        parser.add_argument(
            "--model", metavar="ALIAS", help=f"or {BUILTIN}; default: what a triage would use"
        )
        parser.add_argument(
            "--replies", action="store_true", help="replay your stored mail against what you answered"
        )
        parser.add_argument("--format", choices=["text", "json"], default="text")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["replies"]:
            self.replay(options)
            return
        name = None if options["model"] == BUILTIN else chosen_name(SOURCE_AGENT.name, options["model"])
        payload = {
            "folder": options["folder"] and str(options["folder"].expanduser().absolute()),
            "model": name,
        }
        model_id = model_named(name).litellm_id if name else ""
        run = inline.drive(
            lifecycle.start(evaluate.__name__, payload, model=model_id, inline=True), self.show
        )
        if run.status != Status.DONE:
            self.warn(run.reason or f"{run} is {run.status}.")
            sys.exit(1)
        report = json.loads(run.artifacts.get(name=REPORT).content)
        if options["format"] == "json":
            self.say_json(report)
        else:
            self.print_report(report)

    def replay(self, options: Json) -> None:
        if options["folder"] or options["model"] not in (None, BUILTIN):
            raise UsageProblem(
                "--replies tries the built-in classifier on stored mail; give no folder or model."
            )
        report = replay()
        if options["format"] == "json":
            self.say_json(report)
            return
        self.say(
            f"{report['action_share']:.0%} of {counted(report['messages'], 'message')} sorted as action."
        )
        if report["answered"]:
            self.say(
                f"You answered {report['answered']}: {report['answered_in_action']} of those were sorted as "
                f"action, and {report['answered_in_noise']} as noise."
            )
        else:
            self.say("None of them has an answer in your stored sent mail.")

    def show(self, event: Event) -> None:
        if event.type == "eval.progress":
            self.warn(event.text)

    def print_report(self, report: Json) -> None:
        missed = [miss for miss in report["misses"] if "action_recall" in miss["failed"]]
        others = report["misses"][len(missed) :]
        for title, misses in (("Missed actions", missed), ("Other misses", others[:MISSES_SHOWN])):
            self.say(f"{title}: {len(missed if misses is missed else others)}")
            for miss in misses:
                wrong = f"{miss['got']}, not {' or '.join(miss['expected'])}"
                if "bucket_accuracy" not in miss["failed"]:
                    wrong = f"wrong {miss['failed'][0].partition('_')[0]}"
                self.say(f"  {one_line(miss['sender'], 30)}: {one_line(miss['subject'], 60)} ({wrong})")
        self.say("")
        self.say_table(
            [[name.replace("_", " "), f"{value:.2f}"] for name, value in report["figures"].items()]
        )
        self.say(
            f"\n{report['judge']}: {counted(report['messages'], 'message')} in {report['seconds']} s, "
            f"{counted(report['model_calls'], 'model call')}, {report['tokens']} tokens."
        )
