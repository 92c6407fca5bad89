"""Builds a raw message from fields that another program parsed, so that all mail is read the same way."""

from collections.abc import Iterable
from datetime import datetime
from email.utils import format_datetime, quote

from apps.core.text import one_line
from apps.mail.reading.headers import MAX_HEADER_LENGTH


def compose(headers: dict[str, str], date: datetime | None, body: str, subtype: str = "plain") -> bytes:
    headers = {
        **headers,
        "Date": format_datetime(date) if date else "",
        "Content-Type": f"text/{subtype}; charset=utf-8",
    }
    lines = [f"{name}: {one_line(value, MAX_HEADER_LENGTH)}" for name, value in headers.items() if value]
    return "\n".join([*lines, "", body]).encode(errors="replace")


def address_list(people: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f'"{quote(name)}" <{address}>' if address else name for name, address in people)
