from datetime import date, datetime

from pydantic import BaseModel


class Meeting(BaseModel):
    title: str
    start: str  # ISO 8601 with an offset, or a bare date for a whole day
    end: str | None = None
    location: str | None = None
    link: str | None = None
    rsvp: bool = False
    cancelled: bool = False
    uid: str | None = None  # from a calendar part; an update carries the same one


def moment_or_day(iso: str) -> datetime | date:
    return date.fromisoformat(iso) if len(iso) == len("2000-01-01") else datetime.fromisoformat(iso)
