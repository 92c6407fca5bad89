"""What a judge, the model or the built-in one, says of a message."""

from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Literal, get_args

from pydantic import BaseModel

Bucket = Literal["action", "fyi", "noise"]
Direction = Literal["charged", "paid", "due", "refund", "received"]
Kind = Literal["one_time", "subscription", "transfer"]

BUCKETS: tuple[Bucket, ...] = get_args(Bucket)
DIRECTIONS: tuple[Direction, ...] = get_args(Direction)
KINDS: tuple[Kind, ...] = get_args(Kind)
CATEGORIES = (
    "payment",
    "meeting",
    "personal",
    "work",
    "newsletter",
    "notification",
    "travel",
    "security",
    "other",
)
USUAL_IMPORTANCE: dict[str, int] = {"action": 60, "fyi": 40, "noise": 10}
SUMMARY_LENGTH = 240


class Payment(BaseModel):
    merchant: str
    amount: Decimal
    currency: str
    direction: Direction | None  # None when the message does not make it clear
    kind: Kind = "one_time"
    due_date: date | None = None
    evidence: str = ""


class Meeting(BaseModel):
    title: str
    start: str  # ISO 8601 with an offset, or a bare date for a whole day
    end: str | None = None
    location: str | None = None
    link: str | None = None
    rsvp: bool = False
    cancelled: bool = False
    uid: str | None = None  # from a calendar part; an update carries the same one


@dataclass
class Judgment:
    bucket: Bucket
    category: str
    summary: str
    reason: str
    importance: int
    topics: list[str] = field(default_factory=list)
    deadline: date | None = None
    payment: Payment | None = None
    meeting: Meeting | None = None


def moment_or_day(iso: str) -> datetime | date:
    return date.fromisoformat(iso) if len(iso) == len("2000-01-01") else datetime.fromisoformat(iso)
