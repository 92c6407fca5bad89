import itertools
from datetime import datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from zoneinfo import ZoneInfo

ME = "robin@reader.example"
ZONE = ZoneInfo("America/Chicago")
NOW = datetime(2026, 3, 12, 9, 0, tzinfo=ZONE)  # a Thursday
BULK = {"List-Unsubscribe": "<mailto:leave@list.example>", "List-Id": "The Weekly <weekly.list.example>"}

numbers = itertools.count(1)


def mail(
    subject="Hello", text="Just some news.", *, sender="Ana Ruiz <ana@firm.example>", to=ME, at=None, **parts
):
    """`parts` may hold html, calendar, headers, message_id and replies_to."""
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
    return message.as_bytes()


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
