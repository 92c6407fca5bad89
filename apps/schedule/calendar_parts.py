"""Reads the events in a message's iCalendar (text/calendar) part as meetings."""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from apps.core.text import one_line
from apps.mail.models import Message
from apps.schedule.calendar_zones import zone_of
from apps.schedule.ical import Component, Property, read_calendar, wall_clock
from apps.schedule.meeting import Meeting
from apps.schedule.recurrence import LAST_YEAR
from apps.text.folding import lowered
from apps.text.lexicon import words
from apps.text.links import URL

logger = logging.getLogger(__name__)

MOST_EVENTS, MOST_DATES, MOST_ZONES = 50, 500, 8
PROPOSALS = ("COUNTER", "DECLINECOUNTER", "REFRESH")
VIDEO_CALL = re.compile(
    r"https://(?:[\w-]+\.)*(?:zoom\.(?:us|com)|meet\.[\w.-]+|teams\.[\w.-]+|webex\.com|whereby\.com"
    r"|gotomeeting\.com|facetime\.apple\.com)/"
)
LINK_PROPERTIES = (
    "X-GOOGLE-CONFERENCE",
    "X-MICROSOFT-SKYPETEAMSMEETINGURL",
    "LOCATION",
    "URL",
    "DESCRIPTION",
)
DURATION = re.compile(r"\+?P(?:(\d{1,3})W)?(?:(\d{1,4})D)?T?(?:(\d{1,5})H)?(?:(\d{1,6})M)?(?:(\d{1,8})S)?")
NEEDS_NO_ANSWER = words("meetings.needs_no_answer")


def events_of(message: Message, zone: ZoneInfo) -> list[Meeting]:
    """Returns every event that can be read, a series before its changed occurrences."""
    if not message.calendar:
        return []
    part = CalendarPart(read_calendar(message.calendar), message, zone)
    events = []
    for event in [] if part.method in PROPOSALS else part.calendar.parts("VEVENT")[:MOST_EVENTS]:
        # An acceptance confirms the reader's own invitation; a refusal says nothing of whether it holds.
        answers = {attendee.parameters.get("PARTSTAT", "").upper() for attendee in event.every("ATTENDEE")}
        if part.method == "REPLY" and not answers & {"ACCEPTED", "TENTATIVE"}:
            continue
        try:
            events.append(part.meeting(event))
        except (ValueError, OverflowError):
            logger.warning("Message %s has a calendar event that cannot be read", message.pk)
    return sorted(events, key=lambda event: event.occurrence is not None)


def video_link(links: list[str]) -> str | None:
    return next(filter(VIDEO_CALL.match, links), None)


@dataclass
class CalendarPart:
    calendar: Component
    message: Message
    zone: ZoneInfo
    zones: dict[tuple[str, int], tzinfo | None] = field(default_factory=dict)

    @property
    def method(self) -> str:
        return self.calendar.text("METHOD").upper()

    def meeting(self, event: Component) -> Meeting:
        replaced = next(iter(event.every("RECURRENCE-ID")), None)
        # A cancellation need name only the occurrence.
        if not (begins := next(iter(event.every("DTSTART")), replaced)):
            raise ValueError("No start")
        start = self.moment(begins.value, begins)
        end = self.end(event, start)
        if isinstance(start, datetime) and event.text("X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE":
            start, end = start.date(), end.date() if isinstance(end, datetime) else end
        if not isinstance(start, datetime):
            end -= timedelta(days=1)  # A calendar ends a whole-day event on the day after.
        cancelled = self.method == "CANCEL" or event.text("STATUS").upper() == "CANCELLED"
        links = URL.findall(" ".join(map(event.text, LINK_PROPERTIES)))
        return Meeting(
            title=one_line(event.text("SUMMARY") or self.message.subject, 200),
            start=start.isoformat(),
            end=end.isoformat() if end > start else None,
            location=one_line(event.text("LOCATION"), 200) or None,
            link=video_link([*links, *self.message.links]),
            rsvp=not cancelled and self.wants_answer(event),
            cancelled=cancelled,
            uid=event.text("UID")[:300] or None,
            sequence=int(number[0]) if (number := re.match(r"\d{1,12}", event.text("SEQUENCE"))) else 0,
            stamp=event.text("DTSTAMP")[:16],
            zone=getattr(getattr(start, "tzinfo", None), "key", None),
            rule=event.text("RRULE")[:500] or None,
            added=self.dates(event, "RDATE"),
            skipped=self.dates(event, "EXDATE"),
            occurrence=self.moment(replaced.value, replaced).isoformat() if replaced else None,
            onward=replaced is not None and replaced.parameters.get("RANGE", "").upper() == "THISANDFUTURE",
        )

    def moment(self, value: str, holder: Property) -> datetime | date:
        written = wall_clock(value)
        if not 1970 <= written.year < LAST_YEAR:
            raise ValueError("No meeting is held then, and it would overflow in another zone")
        if "T" not in value:
            return written.date()
        if value.endswith("Z"):
            return written.replace(tzinfo=UTC)
        tzid = holder.parameters.get("TZID", "")
        if tzid and (tzid, written.year) not in self.zones and len(self.zones) < MOST_ZONES:
            self.zones[tzid, written.year] = zone_of(tzid, self.calendar, written)
        return written.replace(tzinfo=self.zones.get((tzid, written.year)) or self.zone)

    def end(self, event: Component, start: datetime | date) -> datetime | date:
        for ends in event.every("DTEND")[:1]:
            with suppress(ValueError):
                end = self.moment(ends.value, ends)
                return end if type(end) is type(start) else start
        if found := DURATION.fullmatch(event.text("DURATION")):
            weeks, days, hours, minutes, seconds = (int(number or 0) for number in found.groups())
            return start + timedelta(weeks=weeks, days=days, hours=hours, minutes=minutes, seconds=seconds)
        return start

    def dates(self, event: Component, name: str) -> list[str]:
        values = [(value, holder) for holder in event.every(name) for value in holder.value.split(",")]
        dates = []
        for value, holder in values[-MOST_DATES:]:
            with suppress(ValueError):
                dates.append(self.moment(value.partition("/")[0], holder).isoformat())
        return dates

    def wants_answer(self, event: Component) -> bool:
        if self.method != "REQUEST" or NEEDS_NO_ANSWER.search(lowered(self.message.text[:2000])):
            return False
        attendees = event.every("ATTENDEE")
        recipients = {f"mailto:{address}" for address in (*self.message.to, *self.message.cc)}
        recipients.discard(event.text("ORGANIZER").lower())
        invited = [attendee for attendee in attendees if attendee.value.lower() in recipients] or attendees
        is_update = event.text("SEQUENCE") not in ("", "0")
        return not invited or any(
            attendee.parameters.get("PARTSTAT", "NEEDS-ACTION").upper() == "NEEDS-ACTION"
            and attendee.parameters.get("RSVP", "FALSE" if is_update else "TRUE").upper() == "TRUE"
            for attendee in invited
        )
