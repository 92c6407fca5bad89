"""Parses a message's bytes into clean text and fields.

All mail takes this one path.
"""

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from apps.core.text import one_line, printable
from apps.mail.reading import limits
from apps.mail.reading.authors import original_sender
from apps.mail.reading.body import Body
from apps.mail.reading.body_reader import BodyReader
from apps.mail.reading.headers import MAX_HEADER_LENGTH, Headers
from apps.mail.reading.quotes import split_quoted
from apps.mail.reading.signatures import split_signature
from apps.mail.reading.subjects import REPLY_PREFIX
from apps.text.links import URL

MAX_LINKS = 100
PADDING = "\u200c\u200d\u2800"  # Senders pad previews with runs of these between spaces.
SIGNAL_HEADERS = (
    "authentication-results",
    "auto-submitted",
    "cc",
    "date",
    "delivered-to",
    "list-id",
    "list-post",
    "list-unsubscribe",
    "precedence",
    "reply-to",
    "to",
    "x-autoreply",
    "x-autorespond",
    "x-failed-recipients",
)
FREQUENT_RULE = re.compile(r"\nRRULE:.*FREQ=(?:SECOND|MINUTE|HOUR)LY", re.I)


@dataclass(frozen=True)
class Parsed:
    message_id: str
    references: list[str]
    sender: str
    sender_email: str
    original_sender: str
    to: list[str]
    cc: list[str]
    subject: str
    received_at: datetime | None
    sent_at: datetime | None
    headers: dict[str, str]
    text: str
    quoted: str
    signature: str
    attached: str
    links: list[str]
    anchors: list[list[Any]]
    calendar: str
    markup: list[dict[str, Any]]
    left_out: str


def parse(raw: bytes, reader: BodyReader | None = None) -> Parsed:
    if not reader:
        with closing(BodyReader()) as own_reader:
            return parse(raw, own_reader)
    return assemble(raw, reader.read(raw))


def assemble(raw: bytes, body: Body, omissions: Sequence[str] = ()) -> Parsed:
    """Combines a message's headers and its parsed body.

    Whatever became of the body, the headers are kept. `omissions` are what the connector left out.
    """
    headers = Headers(raw)
    whole_subject = headers.text("subject", MAX_HEADER_LENGTH)
    subject = one_line(whole_subject, limits.MAX_SUBJECT_LENGTH)
    calendar = printable(next(iter(body.calendars), ""))
    references = list(dict.fromkeys([*headers.ids("references"), *headers.ids("in-reply-to")[:1]]))
    # The last address counts, as in `"bank@example.com" <thief@example.org>` without its quotes.
    name, address = (headers.addresses("from") or [(headers.text("from", 200), "")])[-1]
    is_reply = bool(references or REPLY_PREFIX.match(subject))
    sent_note, quoted = split_quoted(tidy(body.text), subject, is_reply=is_reply, author=name)
    sent_note, signature = split_signature(tidy(sent_note) if quoted else sent_note)
    text = "\n\n".join([sent_note, *body.forwarded])
    longest = max(len(body.text), len(text), len(body.attached))
    passed = {
        limits.TOO_LONG: len(raw) > limits.MAX_MESSAGE_BYTES or longest > limits.MAX_TEXT_LENGTH,
        limits.SUBJECT_TOO_LONG: subject != whole_subject or headers.is_cut("subject"),
        limits.HEADERS_TOO_LONG: headers.are_cut,
        limits.TOO_FREQUENT: bool(FREQUENT_RULE.search(calendar)),
    }
    text = tidy(text) if body.forwarded else text
    signals = {name: headers.text(name) for name in SIGNAL_HEADERS if name in headers}
    # A report's parts say what other servers put in headers.
    reported = {"report-type": body.report_type, "x-failed-recipients": ", ".join(body.failed_recipients)}
    return Parsed(
        message_id=next(iter(headers.ids("message-id")), ""),
        references=references,
        sender=name or address,
        sender_email=address,
        original_sender=original_sender(headers, name, address),
        to=[address for _, address in headers.addresses("to")],
        cc=[address for _, address in headers.addresses("cc")],
        subject=subject,
        received_at=headers.arrival(),
        sent_at=headers.time("date"),
        headers=signals | {name: one_line(value, 1000) for name, value in reported.items() if value},
        text=text,
        quoted=quoted or tidy(body.returned),
        signature=signature,
        attached=tidy(body.attached),
        links=list(dict.fromkeys(map(printable, [*URL.findall(text), *body.links])))[:MAX_LINKS],
        anchors=body.anchors[: limits.MOST_ANCHORS],
        calendar=calendar,
        markup=body.markup,
        left_out=limits.left_out_sentence([*omissions, *body.omissions, *filter(passed.get, passed)]),
    )


def tidy(text: str) -> str:
    text = printable("\n".join(text[: limits.MAX_TEXT_LENGTH].splitlines()))
    if any(padding in text for padding in PADDING):
        text = re.sub(rf"(?<!\S)[{PADDING}]+(?!\S)", "", text)
    lines = [" ".join(line.split()) for line in text.split("\n")]
    return re.sub(r"\n\n\n+", "\n\n", "\n".join(lines)).strip()
