"""Provides argparse types for an ISO date or timestamp."""

from argparse import ArgumentTypeError
from datetime import date, datetime


def timestamp(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise ArgumentTypeError(
            f"{text!r} is no date; write it like 2026-08-20 or 2026-08-20T09:00-05:00"
        ) from None
    if not 1970 <= moment.year <= 2200:
        raise ArgumentTypeError(f"{text!r} is not between 1970 and 2200")
    return moment


def day(text: str) -> date:
    return timestamp(text).date()
