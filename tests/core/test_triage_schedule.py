"""Tests when beat starts a triage, with the clock moved five minutes at a time."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from celery import current_app
from django_celery_beat.models import CrontabSchedule, PeriodicTask

from apps.core.beat import Scheduler, TriageEntry
from apps.core.models import Preferences
from apps.core.triage_schedule import run_at

pytestmark = pytest.mark.slow

CHICAGO, BERLIN = ZoneInfo("America/Chicago"), ZoneInfo("Europe/Berlin")


class Clock:
    def __init__(self, monkeypatch):
        self.now, self.ticks = datetime.now(CHICAGO), []
        monkeypatch.setattr("django.utils.timezone.now", lambda: self.now)
        for name in ("_default_now", "default_now"):
            monkeypatch.setattr(TriageEntry, name, lambda entry: self.now)
        monkeypatch.setattr(
            Scheduler, "apply_entry", lambda *arguments, **options: self.ticks.append(self.now)
        )

    def set(self, *fields):
        self.now = datetime(*fields, tzinfo=CHICAGO).astimezone(ZoneInfo("UTC"))

    def run_beat(self, hours):
        """Starts beat, and returns the ticks that it sent meanwhile."""
        self.ticks.clear()
        scheduler, end = Scheduler(current_app), self.now + timedelta(hours=hours)
        scheduler.producer = None
        while self.now < end:
            scheduler.tick()
            self.now += timedelta(minutes=5)
        scheduler.close()
        return self.ticks


@pytest.fixture
def clock(database, monkeypatch):
    monkeypatch.delenv("NEXO_MAIL_TIME_ZONE", raising=False)
    Preferences.objects.update_or_create(pk=1, defaults={"time_zone": CHICAGO.key})
    return Clock(monkeypatch)


def local(ticks, zone=CHICAGO):
    return [f"{tick.astimezone(zone):%a %H:%M}" for tick in ticks]


def test_it_runs_at_the_given_times_on_the_given_days(clock):
    clock.set(2026, 6, 5, 8)
    run_at([time(7), time(12, 30)], [1, 5])
    assert local(clock.run_beat(4 * 24)) == ["Fri 12:30", "Mon 07:00", "Mon 12:30"]


def test_a_late_start_makes_the_run_up_once_and_a_restart_does_not_repeat_it(clock):
    clock.set(2026, 6, 1, 6)
    run_at([time(7)])
    clock.set(2026, 6, 4, 15)
    assert local(clock.run_beat(1)) == ["Thu 15:00"]
    assert local(clock.run_beat(20)) == ["Fri 07:00"]


@pytest.mark.parametrize(
    ("evening", "at", "ticks"),
    [
        ((2026, 3, 7, 20), time(2, 30), ["Sun 03:30", "Mon 02:30"]),
        ((2026, 3, 7, 20), time(7), ["Sun 07:00", "Mon 07:00"]),
        ((2026, 10, 31, 20), time(1, 30), ["Sun 01:30", "Mon 01:30"]),
        ((2026, 10, 31, 20), time(7), ["Sun 07:00", "Mon 07:00"]),
    ],
)
def test_the_night_that_the_clocks_change_has_one_run(clock, evening, at, ticks):
    clock.set(*evening)
    run_at([at])
    assert local(clock.run_beat(40)) == ticks


def test_the_times_follow_the_reader_to_another_zone(clock, reader):
    clock.set(2026, 6, 1, 12)
    run_at([time(7)])
    reader.post("/setup/you/", {"time_zone": BERLIN.key, "currency": "USD"})
    assert local(clock.run_beat(24), BERLIN) == ["Tue 07:00"]


def test_a_crontab_that_a_release_stored_keeps_working(clock, reader):
    clock.set(2026, 5, 31, 12)
    monthly = CrontabSchedule.objects.create(minute="15", hour="9", day_of_month="1", timezone=BERLIN)
    PeriodicTask.objects.update(interval=None, crontab=monthly, last_run_at=clock.now)
    assert "As before" in reader.get("/settings/schedule/").text
    reader.post("/settings/schedule/", {"mode": "kept"})
    assert local(clock.run_beat(48), BERLIN) == ["Mon 09:15"]
