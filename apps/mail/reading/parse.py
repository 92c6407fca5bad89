"""The one path from a message's bytes to clean text."""

import logging
import re
from dataclasses import dataclass, field
from datetime import datetime
from email.message import Message as Mime
from email.parser import BytesParser
from typing import cast

from apps.core.text import printable
from apps.mail.reading.charsets import to_text
from apps.mail.reading.headers import Headers, from_first_header
from apps.mail.reading.html import read_html
from apps.mail.reading.quotes import split_quoted

logger = logging.getLogger(__name__)

MAX_MESSAGE_BYTES = 50_000_000
MAX_PART_BYTES = 2_000_000
MAX_TEXT_LENGTH = 100_000
MAX_LINKS = 100
MAIL_HEADERS = ("from", "to", "subject", "date", "message-id", "received")
SIGNAL_HEADERS = (
    "authentication-results",
    "auto-submitted",
    "list-id",
    "list-unsubscribe",
    "precedence",
    "reply-to",
    "x-autoreply",
)
URL = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;:!?)\]']")


class NotMail(Exception):
    pass


@dataclass
class Body:
    text: str = ""
    links: list[str] = field(default_factory=list)
    calendar: str = ""
    cut: bool = False


@dataclass(frozen=True)
class Parsed:
    message_id: str
    references: list[str]
    sender: str
    sender_email: str
    to: list[str]
    cc: list[str]
    subject: str
    received_at: datetime | None
    sent_at: datetime | None
    headers: dict[str, str]
    text: str
    quoted: str
    links: list[str]
    calendar: str
    left_out: str


def parse(raw: bytes) -> Parsed:
    """Whatever the body holds, the headers are kept. Raises NotMail if there are none."""
    too_big = len(raw) > MAX_MESSAGE_BYTES
    raw = from_first_header(raw[:MAX_MESSAGE_BYTES])
    headers = Headers(raw)
    if not any(name in headers for name in MAIL_HEADERS):
        raise NotMail
    try:
        body = read_part(BytesParser().parsebytes(raw))
        cut = too_big or body.cut or len(body.text) > MAX_TEXT_LENGTH
        left_out = "It is too long to read whole; open it in your mail program for the rest." if cut else ""
    except Exception:  # a sender chooses these bytes, and one message must not cost the others
        logger.exception("Could not read a message's body")
        body, left_out = Body(), "Its body is damaged or nested too deeply; open it in your mail program."
    subject = headers.text("subject")
    references = list(dict.fromkeys([*headers.ids("references"), *headers.ids("in-reply-to")[:1]]))
    is_reply = bool(references) or bool(re.match(r"(re|aw|res)\s*:", subject, re.I))
    text, quoted = split_quoted(tidy(body.text[:MAX_TEXT_LENGTH]), subject, is_reply=is_reply)
    # The last address, as in `"bank@example.com" <thief@example.org>` without its quotes.
    name, address = (headers.addresses("from") or [(headers.text("from", 200), "")])[-1]
    return Parsed(
        message_id=next(iter(headers.ids("message-id")), ""),
        references=references,
        sender=name or address,
        sender_email=address,
        to=[address for _, address in headers.addresses("to")],
        cc=[address for _, address in headers.addresses("cc")],
        subject=subject,
        received_at=headers.arrival(),
        sent_at=headers.time("date"),
        headers={name: headers.text(name) for name in SIGNAL_HEADERS if name in headers},
        text=tidy(text),
        quoted=quoted,
        links=list(dict.fromkeys(map(printable, [*URL.findall(text), *body.links])))[:MAX_LINKS],
        calendar=printable(body.calendar),
        left_out=left_out,
    )


def read_part(part: Mime) -> Body:
    if part.is_multipart():
        bodies = [read_part(child) for child in in_reading_order(part)]
        texts = [body.text for body in bodies if body.text.strip()]
        if part.get_content_subtype() == "alternative":
            texts = texts[:1]
        return Body(
            text="\n\n".join(texts),
            links=[link for body in bodies for link in body.links],
            calendar=next((body.calendar for body in bodies if body.calendar), ""),
            cut=any(body.cut for body in bodies),
        )
    kind = part.get_content_type()
    is_calendar = kind in ("text/calendar", "application/ics")
    # A multipart that lacks its boundary is left as one piece of text.
    is_text = kind in ("text/plain", "text/html") or kind.startswith("multipart/")
    if not is_calendar and (not is_text or part.get_content_disposition() == "attachment"):
        return Body()
    data = cast(bytes, part.get_payload(decode=True))
    content = to_text(data[:MAX_PART_BYTES], part.get_content_charset())
    if is_calendar:
        return Body(calendar=content[:MAX_TEXT_LENGTH])
    text, links = read_html(content) if kind == "text/html" else (content, [])
    return Body(text, links, cut=len(data) > MAX_PART_BYTES)


def in_reading_order(part: Mime) -> list[Mime]:
    children = cast(list[Mime], part.get_payload())
    if part.get_content_subtype() == "alternative":
        # HTML first: it is what the reader sees, while the plain part may be a stub or hold hidden text.
        return sorted(children, key=lambda child: child.get_content_type() == "text/plain")
    return children


def tidy(text: str) -> str:
    # Senders pad previews with runs of joiners between spaces.
    text = re.sub(r"(?<!\S)[\u200c\u200d\u2800]+(?!\S)", "", printable("\n".join(text.splitlines())))
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
