"""When beat starts a triage."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from django_celery_beat.models import CrontabSchedule, IntervalSchedule, PeriodicTask

from apps.core.models import Preferences

TRIAGE = "triage"  # This is the workflow's name.
TRIAGE_TASK = "nexo_mail.scheduled_triage"
GRACE = timedelta(minutes=30)  # A run may wait for the one before it.
WITHOUT_A_SCHEDULE = timedelta(days=1)


def seed_timetable(**kwargs: Any) -> None:
    if not PeriodicTask.objects.filter(task=TRIAGE_TASK).exists():
        PeriodicTask.objects.create(
            name="Triage", task=TRIAGE_TASK, interval=every(1, IntervalSchedule.HOURS)
        )


def set_timetable(choice: str) -> None:
    """`hourly`, `never`, or a time of day such as 06:30."""
    task = PeriodicTask.objects.get(task=TRIAGE_TASK)
    task.enabled = choice != "never"
    if choice == "hourly":
        task.interval, task.crontab = every(1, IntervalSchedule.HOURS), None
    elif task.enabled:
        hour, minute = (str(int(part)) for part in choice.split(":"))
        fields = {"hour": hour, "minute": minute, "timezone": Preferences.load().zone}
        task.interval, task.crontab = None, CrontabSchedule.objects.create(**fields)
    task.save()


def is_overdue(synced_at: datetime) -> bool:
    """Tells whether the schedule should have read a source again by now."""
    if task := PeriodicTask.objects.filter(task=TRIAGE_TASK, enabled=True).first():
        with suppress(RuntimeError, ValueError):  # A crontab may name a day that never comes.
            return bool(task.schedule.remaining_estimate(synced_at) < -GRACE)
    return timezone.now() - synced_at > WITHOUT_A_SCHEDULE + GRACE


def every(count: int, period: str) -> IntervalSchedule:
    fields = {"every": count, "period": period}
    return IntervalSchedule.objects.filter(**fields).first() or IntervalSchedule.objects.create(**fields)
