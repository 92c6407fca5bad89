"""Builds test messages, invitations, PDFs and mbox files, and picks results out of a digest."""

import itertools
from datetime import datetime, timedelta
from email import message_from_bytes
from email.message import EmailMessage
from email.utils import format_datetime
from zoneinfo import ZoneInfo

from django.utils import timezone

ME = "robin@reader.example"
ZONE = ZoneInfo("America/Chicago")
NOW = datetime(2026, 3, 12, 9, 0, tzinfo=ZONE)  # a Thursday
BULK = {"List-Unsubscribe": "<mailto:leave@list.example>", "List-Id": "The Weekly <weekly.list.example>"}

numbers = itertools.count(1)


def mail(
    subject="Hello", text="Just some news.", *, sender="Ana Ruiz <ana@firm.example>", to=ME, at=None, **parts
):
    """`parts` may hold html, calendar, headers, message_id, replies_to and files: {name: (type, bytes)}."""
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, to, subject
    message["Date"] = format_datetime(at or NOW - timedelta(hours=2))
    if message_id := parts.get("message_id", f"m{next(numbers)}@tests.example"):
        message["Message-ID"] = f"<{message_id}>"
    if "replies_to" in parts:
        message["In-Reply-To"] = f"<{parts['replies_to']}>"
    for name, value in parts.get("headers", {}).items():
        message[name] = value
    message.set_content(text)
    for subtype in ("html", "calendar"):
        if subtype in parts:
            message.add_alternative(parts[subtype], subtype)
    for name, (kind, data) in parts.get("files", {}).items():
        if kind == "message/rfc822":
            message.add_attachment(message_from_bytes(data, policy=message.policy), filename=name)
        else:
            message.add_attachment(data, *kind.split("/"), filename=name)
    return message.as_bytes()


def recent(*arguments, hours=2, **parts):
    """For sources that go by the real clock."""
    return mail(*arguments, at=datetime.now(ZONE) - timedelta(hours=hours), **parts)


def pdf(*pages):
    """With no cross-reference table, which readers rebuild."""
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for text in pages:
        drawing = f"BT /F 12 Tf 50 700 Td ({text}) Tj ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{font}/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream")
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def days_ago(days):
    return NOW - timedelta(days=days)


def invitation(start, *, uid="one", method="REQUEST", title="Planning"):
    """`start` follows DTSTART, such as ":20260316T150000Z"."""
    event = f"BEGIN:VEVENT\nUID:{uid}\nSUMMARY:{title}\nDTSTART{start}\nEND:VEVENT"
    return f"BEGIN:VCALENDAR\nMETHOD:{method}\n{event}\nEND:VCALENDAR\n"


def mbox(*messages):
    return b"".join(
        b"From someone@tests.example Thu Mar 12 07:00:00 2026\n" + raw + b"\n" for raw in messages
    )


class Inbox:
    """A folder of .eml files."""

    def __init__(self, path):
        self.path = path
        path.mkdir()

    def add(self, *arguments, **parts):
        (self.path / f"{next(numbers):06}.eml").write_bytes(mail(*arguments, **parts))

    def fill(self, count, **parts):
        for number in range(count):
            self.add(f"{self.path.name} note {number}", **parts)


def by_subject(digest):
    return {message["subject"]: message for message in digest["messages"]}


def open_actions(digest):
    return sorted(card["title"] for card in digest["action"])


def ago(**span):
    return timezone.now() - timedelta(**span or {"minutes": 5})
