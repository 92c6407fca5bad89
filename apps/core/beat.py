"""Adapts django-celery-beat's scheduler, to run a missed triage late and to handle daylight saving time."""

from typing import Any

from celery.schedules import schedstate
from django.utils import timezone
from django_celery_beat.schedulers import DatabaseScheduler, ModelEntry

from apps.core.triage_schedule import TRIAGE_TASK, due_after

NEVER_SECONDS = 10**8


class TriageEntry(ModelEntry):
    def is_due(self) -> Any:
        if self.task != TRIAGE_TASK or not self.model.crontab:
            return super().is_due()
        now = timezone.now()
        due, coming = (due_after(self.model, moment) for moment in (self.model.last_run_at, now))
        # Beat looks only at the entry that comes first, so the wait must be the true one.
        return schedstate(
            bool(due and due <= now), (coming - now).total_seconds() if coming else NEVER_SECONDS
        )


class Scheduler(DatabaseScheduler):
    Entry = TriageEntry

    def enabled_models_qs(self) -> Any:
        """Returns every enabled task.

        The stock one leaves out any crontab whose hour is more than two from the present one.
        """
        return self.Model.objects.enabled()
