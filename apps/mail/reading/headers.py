"""Parses a message's headers: text, addresses, ids and dates."""

import codecs
import email.policy
import email.utils
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.parser import BytesParser

from apps.core.text import one_line
from apps.mail.reading.charsets import to_text
from apps.mail.reading.limits import MAX_HEADER_BYTES

MAX_HEADER_LENGTH = 8000
BLANK_LINE = re.compile(rb"\n\r?\n")
CHARSET = re.compile(rb"^content-type:(?:.|\n[ \t]){0,300}?charset ?= ?\"?(?!us-ascii)([\w-]+)", re.I | re.M)
MAIL_HEADERS = ("from", "to", "subject", "date", "message-id", "received")
# Strict parsing, the default since some 3.11 patch releases, drops a whole header for one stray character.
LENIENT = {"strict": False} if getattr(email.utils, "supports_strict_parsing", False) else {}


class Headers:
    """Holds the first occurrence of each header. For Received, that is the last server's."""

    def __init__(self, raw: bytes) -> None:
        block, self.source = header_block(raw), raw
        self.are_cut = len(raw) > MAX_HEADER_BYTES and not BLANK_LINE.search(block)
        mime = BytesParser().parsebytes(block, headersonly=True)
        self.values: dict[str, str] = {}
        for name, value in mime.raw_items():
            self.values.setdefault(name.lower(), value[:MAX_HEADER_LENGTH])

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def look_like_mail(self) -> bool:
        return any(name in self for name in MAIL_HEADERS)

    def is_cut(self, name: str) -> bool:
        return len(self.values.get(name, "")) >= MAX_HEADER_LENGTH

    def raw(self, name: str) -> str:
        value = self.values.get(name, "")
        text = value if value.isascii() else self.eight_bit(value.encode("ascii", "surrogateescape"))
        return one_line(text, MAX_HEADER_LENGTH)

    def eight_bit(self, data: bytes) -> str:
        """Decodes a header that is not ASCII.

        RFC 6532 allows UTF-8. Older programs write headers in the charset of the message's text.
        """
        try:
            return data.decode()
        except UnicodeDecodeError:
            declared = CHARSET.search(self.source, 0, MAX_HEADER_BYTES)
            return to_text(data, declared[1].decode().lower() if declared else None)

    def text(self, name: str, limit: int = 1000) -> str:
        return decoded(self.raw(name), limit)

    def addresses(self, name: str) -> list[tuple[str, str]]:
        """Returns (display name, lowercase address) pairs."""
        value = self.raw(name)
        if value.count("(") + value.count(":") > 100:  # The parser recurses on comments and groups.
            value = re.sub(r"[(:]", " ", value)
        pairs = email.utils.getaddresses([value], **LENIENT)
        return [(decoded(person, 200), address.lower()[:320]) for person, address in pairs if "@" in address]

    def ids(self, name: str) -> list[str]:
        value = self.raw(name)
        bare = [value] if value and " " not in value else []
        return [found.strip()[:500] for found in re.findall(r"<([^<>]+)>", value) or bare]

    def arrival(self) -> datetime | None:
        return self.time("received") or self.time("date")

    def time(self, name: str) -> datetime | None:
        try:
            moment = email.utils.parsedate_to_datetime(self.raw(name).rpartition(";")[2])
        except (ValueError, OverflowError):
            return None
        if not 1981 <= moment.year <= 2200:  # A clock that was never set says 1970 or 1980.
            return None
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def header_block(raw: bytes) -> bytes:
    """Returns a message up to and with the blank line that ends its headers."""
    raw = from_first_header(raw[:MAX_HEADER_BYTES])
    end = BLANK_LINE.search(raw)
    return raw[: end.end()] if end else raw


def from_first_header(raw: bytes) -> bytes:
    """Strips the byte-order mark or blank lines that editors leave in front of a message."""
    return raw.removeprefix(codecs.BOM_UTF8).lstrip()


def decoded(value: str, limit: int) -> str:
    if "=?" in value:
        with suppress(ValueError):  # An encoded word that decodes to no text is shown as it stands.
            value = str(email.policy.default.header_factory("subject", value))
    return one_line(value, limit)
