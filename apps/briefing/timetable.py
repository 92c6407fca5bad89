"""When beat starts a triage."""

from typing import Any

from django_celery_beat.models import IntervalSchedule, PeriodicTask

TRIAGE_TASK = "nexo_mail.scheduled_triage"


def seed_timetable(**kwargs: Any) -> None:
    if not PeriodicTask.objects.filter(task=TRIAGE_TASK).exists():
        hourly, _ = IntervalSchedule.objects.get_or_create(every=1, period=IntervalSchedule.HOURS)
        PeriodicTask.objects.create(name="Triage", task=TRIAGE_TASK, interval=hourly)
