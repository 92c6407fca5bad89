"""Writes a briefing as digest.json, and reads one back."""

from functools import cache

from pydantic import TypeAdapter

from apps.briefing.types import Briefing


@cache
def adapter() -> TypeAdapter[Briefing]:
    return TypeAdapter(Briefing)


def as_digest(briefing: Briefing) -> bytes:
    return adapter().dump_json(briefing, indent=1)


def from_digest(digest: bytes) -> Briefing:
    return adapter().validate_json(digest)
