"""When beat starts a triage."""

from typing import Any

from django_celery_beat.models import CrontabSchedule, IntervalSchedule, PeriodicTask

from apps.core.models import Preferences

TRIAGE_TASK = "nexo_mail.scheduled_triage"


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


def every(count: int, period: str) -> IntervalSchedule:
    fields = {"every": count, "period": period}
    return IntervalSchedule.objects.filter(**fields).first() or IntervalSchedule.objects.create(**fields)
