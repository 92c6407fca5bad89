"""Stores the triage schedule as Celery beat tasks, and works out when a run is due or overdue."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from itertools import product
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django_celery_beat.models import CrontabSchedule, IntervalSchedule, PeriodicTask

from apps.core.models import Preferences

TRIAGE = "triage"  # This is the workflow's name.
TRIAGE_TASK = "nexo_mail.scheduled_triage"
GRACE = timedelta(minutes=30)  # A run may wait for the one before it.
WITHOUT_A_SCHEDULE = timedelta(days=1)
DAYS_AHEAD = 4 * 366  # A crontab may name 29 February.


def tasks() -> QuerySet[PeriodicTask]:
    """Returns the periodic tasks that start a triage.

    One crontab cannot say "7:00 and 12:30", so a schedule may take several tasks.
    """
    own: QuerySet[PeriodicTask] = PeriodicTask.objects.filter(task=TRIAGE_TASK)
    return own.select_related("interval", "crontab").order_by("pk")


def seed_schedule(**kwargs: Any) -> None:
    if not tasks().exists():
        run_every(1, IntervalSchedule.HOURS)


def run_every(count: int, period: str) -> None:
    fields = {"every": count, "period": period}
    interval = IntervalSchedule.objects.filter(**fields).first() or IntervalSchedule.objects.create(**fields)
    replace_tasks([{"interval": interval, "crontab": None}])


def run_at(times: Collection[time], weekdays: Collection[int] = range(7)) -> None:
    """Schedules a triage at these times of day.

    The weekdays are numbered as in a crontab, where Sunday is 0.
    """
    hours = defaultdict(list)
    for moment in sorted(set(times)):
        hours[moment.minute].append(str(moment.hour))
    days = "*" if len(set(weekdays)) == 7 else ",".join(map(str, sorted(set(weekdays))))
    common = {"day_of_week": days, "timezone": Preferences.load().zone}
    crontabs = (
        CrontabSchedule.objects.create(minute=str(m), hour=",".join(h), **common) for m, h in hours.items()
    )
    replace_tasks([{"interval": None, "crontab": crontab} for crontab in crontabs])


@transaction.atomic
def replace_tasks(schedules: list[dict[str, Any]]) -> None:
    """Replaces the triage tasks with one for each schedule.

    Each task is saved or deleted by itself, as that is what tells beat of the change.
    """
    stored = list(tasks())
    for task in stored[1:]:
        task.delete()
    for number, schedule in enumerate(schedules):
        task = (
            stored[0]
            if stored and not number
            else PeriodicTask(name=f"Triage {number + 1}", task=TRIAGE_TASK)
        )
        # Times that the new schedule would have had earlier today were not missed.
        task.enabled, task.last_run_at = True, timezone.now()
        task.interval, task.crontab = schedule["interval"], schedule["crontab"]
        task.save()


def run_never() -> None:
    for task in tasks():
        task.enabled = False
        task.save()


def follow_time_zone() -> None:
    """Keeps the times of day, in the reader's new zone."""
    for task in tasks().exclude(crontab=None):
        task.crontab.timezone = Preferences.load().zone
        task.crontab.save()


def due_after(task: PeriodicTask, moment: datetime) -> datetime | None:
    """Returns when the task is next due after it ran at that moment, if it ever is.

    A time that the clocks skip comes an hour later, and one that they repeat comes once.
    """
    if task.interval:
        return moment.astimezone(UTC) + timedelta(**{task.interval.period: task.interval.every})
    with suppress(ValueError):  # The admin of a release could store a crontab that is none.
        crontab, zone = task.crontab.schedule, task.crontab.timezone
        for day in (moment.astimezone(zone).date() + timedelta(days=ahead) for ahead in range(DAYS_AHEAD)):
            is_its_day = day.isoweekday() % 7 in crontab.day_of_week and day.day in crontab.day_of_month
            if is_its_day and day.month in crontab.month_of_year:
                clocks = (time(*each) for each in product(crontab.hour, crontab.minute))
                moments = (datetime.combine(day, clock, zone).astimezone(UTC) for clock in clocks)
                if later := [each for each in moments if each > moment]:
                    return min(later)
    return None


def next_run() -> datetime | None:
    """Returns when the next triage is due, which is in the past if a run was missed."""
    due = (due_after(task, task.last_run_at or task.date_changed) for task in tasks().filter(enabled=True))
    return min(filter(None, due), default=None)


def is_overdue(synced_at: datetime) -> bool:
    """Tells whether the schedule should have read a source again by now."""
    due = filter(None, (due_after(task, synced_at) for task in tasks().filter(enabled=True)))
    return timezone.now() > min(due, default=synced_at + WITHOUT_A_SCHEDULE) + GRACE
