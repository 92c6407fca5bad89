"""Counts what removing a source would lose, removes it, and can erase its text from past runs."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q

from apps.briefing.models import Narration
from apps.core.text import counted
from apps.core.triage_schedule import TRIAGE
from apps.followups.models import Mark
from apps.followups.reconcile import reconcile
from apps.harness.models import Transcript
from apps.mail import sources
from apps.mail.models import Copy, Message, Source
from apps.money.models import PaymentFix, PaymentMention
from apps.runs.models import ACTIVE, Artifact, Checkpoint, Run
from apps.triage.models import Correction, SourceSkill


@dataclass(frozen=True)
class Removal:
    source: Source

    @property
    def losses(self) -> list[str]:
        """Returns a line for each kind of thing that goes. Mail that another inbox also holds stays."""
        elsewhere = Copy.objects.exclude(source=self.source).values("message")
        own = Message.objects.filter(copies__source=self.source).exclude(pk__in=elsewhere).values("pk")
        counts = {
            "stored message": own.distinct().count(),
            "payment": PaymentMention.objects.filter(message__in=own, holds=True).count(),
            "correction": Correction.objects.filter(message__in=own).count(),
            "Done or Snooze mark": Mark.objects.filter(message__in=own).count(),
            "edited payment": PaymentFix.objects.filter(message__in=own).count(),
            "skill attachment": SourceSkill.objects.filter(source=self.source).count(),
        }
        return [counted(count, name) for name, count in counts.items() if count]

    @property
    def quoting_runs(self) -> list[Run]:
        """Returns the triages that read it, and the other runs since then, which may quote its mail."""
        runs = list(Run.objects.exclude(status__in=ACTIVE).only("workflow", "payload").order_by("pk"))
        triages = [run for run in runs if run.workflow == TRIAGE]
        read = [run for run in triages if any(s["id"] == self.source.pk for s in run.payload["sources"])]
        # If the oldest triage that is kept read it, pruned ones may have done so too.
        first = read[0].pk if read and read[0] is not triages[0] else 0
        others = [run for run in runs if run.workflow != TRIAGE and run.pk > first]
        return [*read, *others] if read or self.source.synced_at else []

    @property
    def history(self) -> str:
        briefings = sum(run.workflow == TRIAGE for run in self.quoting_runs)
        answers = sum(run.workflow == "ask" for run in self.quoting_runs)
        return f"{counted(briefings, 'past briefing')} and {counted(answers, 'answer')}"

    def carry_out(self, *, erase_history: bool) -> None:
        with transaction.atomic():
            if erase_history:
                runs = [run.pk for run in self.quoting_runs]
                for model in (Artifact, Transcript):
                    model.objects.filter(run__in=runs).delete()
                quoting = Q(name__startswith="narrat") | Q(name__startswith="answer:")
                Checkpoint.objects.filter(quoting, run__in=runs).delete()
            Narration.objects.all().delete()
            sources.remove(self.source)
        reconcile()
