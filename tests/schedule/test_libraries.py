"""Tests what icalendar and dateutil get wrong, which is why our own code reads calendars."""

from datetime import date, datetime, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import icalendar
import pytest
from dateutil import rrule
from hypothesis import given
from hypothesis import strategies as st

from apps.mail.models import Message
from apps.schedule.calendar_parts import events_of
from apps.schedule.ical import read_calendar
from apps.schedule.recurrence import read_rule
from tests.support.mail import NOW

ZONED = """BEGIN:VCALENDAR
BEGIN:VTIMEZONE
TZID:Customized Time Zone of the tests
BEGIN:STANDARD
DTSTART:16010101T000000
TZOFFSETFROM:{offset}
TZOFFSETTO:{offset}
END:STANDARD
END:VTIMEZONE
BEGIN:VEVENT
UID:one
SUMMARY:Planning
DTSTART;TZID=Customized Time Zone of the tests:20260312T100000
END:VEVENT
END:VCALENDAR
"""


def test_icalendar_refuses_a_whole_part_for_one_bad_line():
    text = ZONED.format(offset="+0100").replace(
        "BEGIN:VTIMEZONE", "a line that a server broke\nBEGIN:VTIMEZONE"
    )
    with pytest.raises(ValueError, match="could not be parsed"):
        icalendar.Calendar.from_ical(text)
    assert read_calendar(text).parts("VEVENT")[0].text("SUMMARY") == "Planning"


def test_icalendar_lets_one_senders_zone_move_the_next_senders_meeting():
    first, second = ZONED.format(offset="+0100"), ZONED.format(offset="-0800")
    icalendar.Calendar.from_ical(first)
    assert icalendar.Calendar.from_ical(second).events[0].start.utcoffset() == timedelta(hours=1)
    messages = [Message(calendar=text, sent_at=NOW, received_at=NOW) for text in (first, second)]
    starts = [datetime.fromisoformat(events_of(message, ZoneInfo("UTC"))[0].start) for message in messages]
    assert starts[1] - starts[0] == timedelta(hours=9)


def test_dateutil_walks_to_the_year_9999_for_a_rule_that_never_matches(monkeypatch):
    never, years, rebuild = "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", [], rrule._iterinfo.rebuild
    monkeypatch.setattr(rrule._iterinfo, "rebuild", lambda *a: years.append(a[1]) or rebuild(*a))
    assert not list(rrule.rrulestr(never, dtstart=datetime.combine(date(2026, 1, 1), time())))
    assert years[-1] == 9999
    assert not list(read_rule(never, date(2026, 1, 1)).days(date(2026, 1, 2)))


@given(
    pattern=st.sampled_from(
        [
            "DAILY",
            "WEEKLY",
            "WEEKLY;BYDAY=MO,TH",
            "WEEKLY;BYDAY=SU,TU;WKST=SU",
            "MONTHLY",
            "MONTHLY;BYDAY=-1FR",
            "MONTHLY;BYMONTHDAY=1,-2",
            "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
            "YEARLY;BYMONTH=3;BYDAY=2TU",
        ]
    ),
    interval=st.integers(1, 3),
    first=st.dates(date(2025, 1, 1), date(2027, 1, 1)),
)
def test_our_days_are_dateutils_for_ordinary_rules(pattern, interval, first):
    rule, start = f"FREQ={pattern};INTERVAL={interval}", datetime.combine(first, time())
    theirs = [moment.date() for moment in rrule.rrulestr(rule, dtstart=start).xafter(start, count=3)]
    assert list(islice(read_rule(rule, first).days(first + timedelta(days=1)), 3)) == theirs
