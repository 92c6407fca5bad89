"""Tests the reader's preferences, the window that follows from them, and stored secrets."""

from datetime import UTC, date, datetime

import pytest
from django.core.exceptions import ValidationError

from apps.core.errors import Problem
from apps.core.models import Preferences
from apps.mail.models import Source


@pytest.mark.parametrize(
    ("now", "since"),
    [
        (datetime(2026, 1, 10, 12, tzinfo=UTC), "2025-12-15T00:00:00-06:00"),
        (datetime(2026, 4, 1, 3, tzinfo=UTC), "2026-02-15T00:00:00-06:00"),  # still March in Chicago
        (datetime(2026, 4, 1, 6, tzinfo=UTC), "2026-03-15T00:00:00-05:00"),
    ],
)
def test_the_window_starts_on_the_15th_of_the_previous_month_in_the_readers_zone(now, since):
    assert Preferences().window(now).since.isoformat() == since


def test_the_window_is_a_setting_and_a_given_day_wins():
    now = datetime(2026, 3, 12, 18, tzinfo=UTC)
    assert Preferences(window_days=7).window(now).since.date() == date(2026, 3, 5)
    assert Preferences(window_days=7).window(now, date(2026, 1, 2)).since.date() == date(2026, 1, 2)


def test_the_zone_variable_wins_over_the_stored_zone(monkeypatch):
    preferences = Preferences(time_zone="Europe/Berlin")
    assert preferences.zone.key == "America/Chicago"
    monkeypatch.delenv("NEXO_MAIL_TIME_ZONE")
    assert preferences.zone.key == "Europe/Berlin"


def test_addresses_are_read_as_people_type_them():
    typed = " Robin@Reader.example,\r\nRobin R <r@work.example>; "
    assert Preferences(addresses=typed).own_addresses == {"robin@reader.example", "r@work.example"}


@pytest.mark.parametrize(
    "fields", [{"time_zone": "Mars/Olympus"}, {"time_zone": "Europe"}, {"currency": "ZZZ"}]
)
def test_a_bad_preference_is_refused(fields):
    with pytest.raises(ValidationError) as refusal:
        Preferences(**fields).clean()
    assert set(refusal.value.message_dict) == set(fields)


def test_a_secret_is_encrypted_and_needs_the_same_key(settings):
    source = Source()
    source.set_secret("hunter2")
    assert "hunter2" not in source.encrypted_secret
    assert source.secret() == "hunter2"
    settings.SECRET_KEY = "another"
    with pytest.raises(Problem, match="another secret key"):
        source.secret()
