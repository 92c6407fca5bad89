"""Writes a briefing as digest.json, and reads one back."""

from functools import cache

from pydantic import TypeAdapter

from apps.briefing.types import Briefing

MOST_INDENTED = 2000  # Nobody reads a digest of more messages, and saving it takes three times its size.


@cache
def adapter() -> TypeAdapter[Briefing]:
    return TypeAdapter(Briefing)


def as_digest(briefing: Briefing) -> bytes:
    return adapter().dump_json(briefing, indent=1 if len(briefing.messages) <= MOST_INDENTED else None)


def from_digest(digest: bytes) -> Briefing:
    return adapter().validate_json(digest)
