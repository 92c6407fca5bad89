"""Implements `nexo-mail runs`, which lists the runs, newest first."""

from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.core.models import Preferences
from apps.runs.models import Run


class Command(NexoCommand):
    help = "List runs, newest first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=["text", "json"], default="text")

    def handle(self, *args: Any, **options: Any) -> None:
        zone = Preferences.load().zone
        runs: list[dict[str, Any]] = [
            {
                "id": run.pk,
                "status": run.status,
                "workflow": run.workflow,
                "created_at": run.created_at.astimezone(zone).isoformat(timespec="seconds"),
                "finished_at": run.finished_at
                and run.finished_at.astimezone(zone).isoformat(timespec="seconds"),
                "model": run.model or None,
                "model_calls": run.model_calls,
                "tokens": run.tokens,
                "cost": run.cost,
                "reason": run.reason or None,
                "payload": run.payload,
                "result": run.result,
            }
            for run in Run.objects.all()
        ]
        if options["format"] == "json":
            self.say_json(runs)
        elif runs:
            columns = ["id", "status", "created_at", "model", "model_calls", "tokens", "cost", "workflow"]
            self.say_table([columns, *([str(run[name] or "-") for name in columns] for run in runs)])
        else:
            self.warn("There are no runs yet; `nexo-mail triage` starts one.")
