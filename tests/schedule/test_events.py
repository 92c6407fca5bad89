"""Tests how meetings and journeys become the schedule, with series, moves and cancellations."""

import itertools
from datetime import datetime, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from apps.core.clock import Window
from apps.joins.scope import Scope
from apps.mail.models import Message
from apps.schedule.events import reconcile_events
from apps.schedule.finder import find_meeting
from apps.schedule.journeys import find_journeys
from apps.schedule.mentions import mentions_for
from apps.schedule.models import Event, EventMention
from apps.schedule.queries import events_ahead, schedule
from tests.schedule.test_meetings import OWN_ZONE, calendar, message
from tests.support.mail import BULK, NOW, ZONE, days_ago

WINDOW = Window(days_ago(30), NOW, ZONE)  # Thursday 12 March
WEEKLY = "UID:w DTSTART;TZID=Europe/Berlin:20260105T160000 RRULE:FREQ=WEEKLY"  # Mondays
numbers = itertools.count(1)


pytestmark = pytest.mark.django_db


def verdict(*arguments, **parts):
    """Stores a message, and gives it with what the finders see in it."""
    letter = message(*arguments, **parts)
    letter.pk = letter.thread = letter.identity = next(numbers)
    letter.received_at = letter.sent_at
    letter.save()
    return SimpleNamespace(
        message=letter, meeting=find_meeting(letter, ZONE), journeys=find_journeys(letter, ZONE)
    )


def build_schedule(found, window):
    """Gives the schedule of just these messages, as if they had arrived in this order."""
    EventMention.objects.all().delete()
    for place, each in enumerate(found):
        Message.objects.filter(pk=each.message.pk).update(received_at=days_ago(5) + timedelta(seconds=place))
        EventMention.objects.bulk_create(
            mentions_for(each.meeting, each.journeys, each.message.pk, "builtin")
        )
    EventMention.objects.update(holds=True)
    reconcile_events(set(Message.objects.values_list("pk", flat=True)), Scope(window.zone))
    return list(map(vars, schedule(window, events_ahead(window.until))))


def invite(*events, **options):
    return verdict(calendar=calendar(*events, **options))


def starts(*verdicts):
    return [entry["start"][5:16] for entry in build_schedule(verdicts, WINDOW)]


def test_newsletters_leave_the_schedule_empty():
    call = verdict("Weekly", "Up for a quick call on Friday at 10?", headers=BULK)
    assert starts(call, verdict("Boots", "The sale ends Friday at 4 pm.", headers=BULK)) == []


def test_an_invitation_is_shown_in_the_readers_zone():
    berlin = Window(days_ago(30), NOW, ZoneInfo("Europe/Berlin"))
    (entry,) = build_schedule([invite("DTSTART;TZID=India_Standard_Time:20260910T133000")], berlin)
    assert entry["start"] == "2026-09-10T10:00:00+02:00"


def test_tomorrow_counts_from_the_day_it_was_sent():
    dinner = verdict("Dinner", "Dinner tomorrow at 6", at=days_ago(3))
    assert (dinner.meeting.start, starts(dinner)) == ("2026-03-10T18:00:00-05:00", [])


@pytest.mark.parametrize("tzid", ["Europe/Berlin", "Head_office"])
def test_a_series_keeps_its_own_wall_clock(tzid):
    series = invite(WEEKLY.replace("Europe/Berlin", tzid), zones=OWN_ZONE)
    assert starts(series) == ["03-16T10:00", "03-23T10:00", "03-30T09:00"]
    assert series.meeting.start == "2026-01-05T16:00:00+01:00"


@pytest.mark.parametrize(
    ("rule", "days"),
    [
        ("WEEKLY;COUNT=11", ["03-16"]),
        ("WEEKLY;COUNT=10", []),
        ("WEEKLY;UNTIL=20260323T150000Z", ["03-16", "03-23"]),
        ("WEEKLY;UNTIL=20260323T145959Z", ["03-16"]),
        ("WEEKLY;UNTIL=20260323", ["03-16", "03-23"]),
        ("WEEKLY EXDATE:20260316T150000Z,20260330T140000Z", ["03-23", "04-06", "04-13"]),
        ("WEEKLY;INTERVAL=2;BYDAY=MO,FR", ["03-16", "03-20", "03-30"]),
        ("MONTHLY;BYDAY=1MO", ["04-06"]),
        ("MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", ["03-31"]),
        ("YEARLY", ["01-05"]),
        ("DAILY;COUNT=1 RDATE:20260318T150000Z", ["03-18"]),
    ],
)
def test_rules(rule, days):
    series = invite(WEEKLY.replace("WEEKLY", rule))
    assert [start[:5] for start in starts(series)] == days
    assert ((Event.objects.get().ends_at or NOW) < NOW) == (not days)


@pytest.mark.parametrize(
    ("rule", "count"),
    [
        ("SECONDLY", 3),
        ("DAILY;COUNT=999999999", 3),
        ("DAILY;BYMONTH=2;BYMONTHDAY=30", 0),
        ("YEARLY;INTERVAL=999999", 0),
    ],
)
def test_an_endless_or_impossible_rule_comes_to_an_end(rule, count):
    series = invite(f"DTSTART:19700102T180000Z RRULE:FREQ={rule}")
    assert len(starts(series)) == count


def test_single_occurrences_move_and_cancel_in_any_order_and_keep_their_keys():
    series = invite(WEEKLY)
    moved = invite("UID:w SEQUENCE:1 RECURRENCE-ID:20260316T150000Z DTSTART:20260317T180000Z")
    off = invite("UID:w SEQUENCE:1 RECURRENCE-ID:20260323T150000Z", method="CANCEL")
    for order in itertools.permutations([series, moved, off]):
        assert starts(*order) == ["03-17T13:00", "03-30T09:00", "04-06T09:00"]
    before, after = build_schedule([series], WINDOW), build_schedule([series, moved], WINDOW)
    assert [entry["key"] for entry in before] == [entry["key"] for entry in after]
    assert (len({entry["key"] for entry in after}), {entry["recurring"] for entry in after}) == (3, {True})


def test_a_change_to_this_and_all_following():
    change = "UID:w SEQUENCE:1 RECURRENCE-ID;RANGE=THISANDFUTURE:20260323T150000Z DTSTART:20260323T160000Z"
    assert starts(invite(WEEKLY, change)) == ["03-16T10:00", "03-23T11:00", "03-30T10:00"]
    assert starts(invite(WEEKLY), invite(change, method="CANCEL")) == ["03-16T10:00"]


def test_the_highest_sequence_holds():
    first, second = (
        invite("UID:a DTSTART:20260316T150000Z"),
        invite("UID:a SEQUENCE:1 DTSTART:20260318T150000Z"),
    )
    assert starts(first, second) == starts(second, first) == ["03-18T10:00"]
    assert starts(invite("UID:a SEQUENCE:2 DTSTART:20260318T150000Z", method="CANCEL"), second, first) == []


def test_prose_moves_and_cancels_across_threads():
    booked = verdict("Visit", "Your appointment is on March 17 at 2pm.")
    moved = verdict("Change", "Your appointment has moved from March 17 at 2pm to March 19 at 9am.")
    (before,), (after,) = build_schedule([booked], WINDOW), build_schedule([booked, moved], WINDOW)
    assert (after["start"], after["key"]) == ("2026-03-19T09:00:00-05:00", before["key"])
    assert starts(booked, moved, verdict("Sorry", "Your appointment on March 19 is cancelled.")) == []


def test_a_note_cancels_one_meeting_of_a_series():
    note = verdict("Sorry", "Monday's meeting is cancelled.")
    assert starts(invite(WEEKLY), note) == ["03-23T10:00", "03-30T09:00", "04-06T09:00"]


def test_a_booking_and_its_reminder_are_one_entry_that_can_clash():
    booking = verdict("Booked", "Your flight ZX 12 departs March 16 at 9:45 AM, arrives 11:30 AM.")
    reminder = verdict("Check in", "Your flight ZX12 departs March 16 at 9:45 AM.", sender="a@air.example")
    others = [
        invite("UID:a DTSTART:20260316T160000Z DTEND:20260316T170000Z"),
        invite("UID:b DTSTART:20260316T170000Z"),
        invite("UID:c DTSTART;VALUE=DATE:20260316"),
    ]
    schedule = build_schedule([booking, reminder, *others], WINDOW)
    assert [(entry["kind"], entry["overlaps"], len(entry["messages"])) for entry in schedule] == [
        ("meeting", False, 1),
        ("travel", True, 2),
        ("meeting", True, 1),
        ("meeting", False, 1),
    ]


def test_a_stay_is_listed_until_its_last_day():
    stay = verdict("Hotel", "Your stay\nCheck-in: March 11\nCheck-out: March 13")
    later = Window(NOW, datetime(2026, 3, 13, 9, tzinfo=ZONE) + timedelta(days=1), ZONE)
    assert (starts(stay), build_schedule([stay], later)) == (["03-11"], [])
