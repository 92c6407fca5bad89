"""Lists the buckets and categories that a judge may give."""

from typing import Literal, get_args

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
