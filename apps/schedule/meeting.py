"""Defines `Meeting`, the unsaved form of a meeting or journey leg, and helpers for its times."""

from datetime import date, datetime, tzinfo
from zoneinfo import ZoneInfo

from pydantic import BaseModel


class Meeting(BaseModel):
    """A meeting or one leg of a journey. Times are ISO 8601 with an offset, or bare dates for whole days."""

    title: str
    start: str
    end: str | None = None
    location: str | None = None
    link: str | None = None
    rsvp: bool = False
    cancelled: bool = False
    moved_from: str | None = None  # This is the start that prose says it had before.
    moved: bool = False  # Prose calls this its new time.
    evidence: str = ""  # This is the sentence that names its time.
    service: str | None = None  # This is a flight or train number, or "stay".

    # These come from a calendar part.
    uid: str | None = None  # An update carries the same one.
    sequence: int = 0
    stamp: str = ""  # This is DTSTAMP, which orders updates of one sequence.
    zone: str | None = None  # A series keeps this IANA zone's wall clock.
    rule: str | None = None  # This is RRULE.
    added: list[str] = []  # This is RDATE.
    skipped: list[str] = []  # This is EXDATE.
    occurrence: str | None = None  # This is RECURRENCE-ID, the start in its series that this one replaces.
    onward: bool = False  # It replaces the later occurrences too.
    others: list["Meeting"] = []  # These changed occurrences came in the same part.

    @property
    def is_series(self) -> bool:
        return bool(self.rule or self.added)


def moment_or_day(iso: str) -> datetime | date:
    return date.fromisoformat(iso) if len(iso) == len("2000-01-01") else datetime.fromisoformat(iso)


def day_in(iso: str, zone: tzinfo | None) -> date:
    moment = moment_or_day(iso)
    return moment.astimezone(zone).date() if isinstance(moment, datetime) else moment


def own_zone(meeting: Meeting) -> tzinfo | None:
    """Returns the zone that it was planned in. A whole day has none."""
    start = moment_or_day(meeting.start)
    if not isinstance(start, datetime):
        return None
    return ZoneInfo(meeting.zone) if meeting.zone else start.tzinfo
