from typing import Any

from django.core.management import CommandParser

from apps.briefing.plan import TRIAGE
from apps.briefing.starting import choose_models
from apps.briefing.terminal import BriefingCommand
from apps.core.errors import Problem
from apps.runs import lifecycle, recovery
from apps.runs.models import RESUMABLE, Run


class Command(BriefingCommand):
    help = "Continue a suspended or interrupted triage and print its briefing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", nargs="?", type=int, metavar="RUN", help="default: the newest such run")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        triages = Run.objects.filter(workflow=TRIAGE)
        recovery.interrupt_abandoned(triages)
        run = (
            triages.filter(status__in=RESUMABLE).first()
            if options["run"] is None
            else lifecycle.find(options["run"])
        )
        if not run:
            raise Problem("No run is suspended or interrupted; `nexo-mail triage` starts a new one.")
        changes: dict[str, Any] = {}
        if options["model"]:
            models, model_id = choose_models(options["model"])
            changes = {"payload": {**run.payload, "models": models}, "model": model_id}
        self.follow(lambda: lifecycle.resume(run, inline=True, **changes), options["format"])
