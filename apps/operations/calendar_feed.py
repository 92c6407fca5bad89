"""Writes meetings and due bills as iCalendar, for the feed or one download, and checks a feed's token."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from django.utils.crypto import constant_time_compare

from apps.briefing.types import Briefing
from apps.core.errors import Problem
from apps.core.text import one_line
from apps.operations.models import CalendarFeed
from apps.schedule.meeting import moment_or_day
from apps.schedule.queries import ScheduleEntry

A_DAY = timedelta(days=1)


def is_feed(token: str) -> bool:
    for feed in CalendarFeed.objects.all():
        with suppress(Problem):
            if constant_time_compare(feed.secret(), token):
                return True
    return False


def as_calendar(briefing: Briefing) -> bytes:
    return calendar_of([*briefing.schedule, *bills(briefing)], briefing.generated_at, name="Nexo Mail")


def calendar_of(entries: list[ScheduleEntry], now: datetime, name: str = "") -> bytes:
    """Returns the entries as an iCalendar file.

    Given a name, a calendar program may make a new calendar of it, which one meeting should not.
    """
    from icalendar import Calendar, Event  # It is slow to import.

    calendar = Calendar(prodid="-//Nexo Mail//EN", version="2.0", **{"x-wr-calname": name} if name else {})
    for entry in entries:
        start, end = in_utc(entry.start), in_utc(entry.end or entry.start)
        fields = {
            "uid": f"{entry.key}@nexo-mail",
            "dtstamp": now.astimezone(UTC).replace(microsecond=0),
            "summary": one_line(entry.title, 200),
            "dtstart": start,
            # A calendar ends a whole day on the day after.
            "dtend": (end if end > start else None) if isinstance(end, datetime) else end + A_DAY,
            "location": one_line(entry.location or "", 200),
            "description": entry.link,
        }
        calendar.add_component(event := Event())
        for key, value in fields.items():
            if value:
                event.add(key, value)
    return bytes(calendar.to_ical())


def bills(briefing: Briefing) -> list[ScheduleEntry]:
    return [
        ScheduleEntry(
            title=f"Due: {bill.amount} {bill.currency} to {bill.merchant}",
            start=bill.due_date.isoformat(),
            kind="bill",
            key=f"bill-{bill.messages[0]}" + (f"-{bill.first_position}" if bill.first_position else ""),
            messages=bill.messages,
        )
        for block in briefing.money
        for bill in block.payments
        if bill.is_owed and bill.due_date
    ]


def in_utc(iso: str) -> date:
    """Parses an ISO date or time, and converts a time to UTC.

    UTC needs no time zone rules, so a clock change cannot shift it.
    """
    moment = moment_or_day(iso)
    return moment.astimezone(UTC) if isinstance(moment, datetime) else moment
