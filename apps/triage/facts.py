"""What a judge, the model or the built-in one, says of a message."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal, get_args

from apps.money.payment import Payment
from apps.schedule.meeting import Meeting

Bucket = Literal["action", "fyi", "noise"]

BUCKETS: tuple[Bucket, ...] = get_args(Bucket)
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
