"""Writes the demo's messages.toml as two Maildirs dated from today, and adds them as sources."""

import mailbox
import re
import shutil
import tomllib
from datetime import date, datetime, time, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path
from typing import Any

import icalendar
from django.conf import settings
from django.utils import timezone

from apps.core.models import Preferences
from apps.mail import sources
from apps.mail.connectors.files import FileConnector
from apps.mail.models import Source

READER = {"Personal": "sam@rivera.example", "Work": "sam.rivera@larkspur-studio.example"}
INTERESTS = "typography\ncycling\nsourdough"
Sample = dict[str, Any]


def install_sample_mailbox() -> None:
    """Writes the sample inboxes and adds them as sources.

    It writes them once a day, so that a restart keeps its verdicts and a later visit finds fresh dates.
    """
    preferences = Preferences.load()
    now = timezone.now().astimezone(preferences.zone)
    root = settings.DATA_FOLDER / "sample-mail"
    todays = root / now.date().isoformat()
    for stale in Source.objects.filter(target__startswith=str(root)).exclude(target__startswith=str(todays)):
        sources.remove(stale)
    if not all(Source.objects.filter(name=name).exists() for name in READER):
        shutil.rmtree(root, ignore_errors=True)
        write_inboxes(todays, now)
    for name in READER:
        Source.objects.get_or_create(
            name=name, defaults={"kind": FileConnector.kind, "target": str(todays / name)}
        )
    Preferences.add_addresses(READER.values())
    Preferences.objects.filter(interests="").update(interests=INTERESTS)


def write_inboxes(folder: Path, now: datetime) -> None:
    folder.mkdir(parents=True)
    inboxes = {name: mailbox.Maildir(folder / name) for name in READER}
    for sample in tomllib.loads(Path(__file__).with_name("messages.toml").read_text("utf-8"))["message"]:
        for name in sample["inboxes"]:
            box = inboxes[name] if "from" in sample else inboxes[name].add_folder("Sent")
            box.add(compose(sample, READER[sample["inboxes"][0]], now))


def compose(sample: Sample, reader: str, now: datetime) -> EmailMessage:
    def dated(text: str) -> str:
        return re.sub(r"\{([+-]\d+)\}", lambda days: spelled(now.date() + timedelta(days=int(days[1]))), text)

    message = EmailMessage()
    message["From"] = sample.get("from", f"Sam Rivera <{reader}>")
    message["To"] = sample.get("to", reader)
    message["Subject"] = dated(sample["subject"])
    message["Date"] = format_datetime(now - timedelta(hours=sample["hours_ago"]))
    message["Message-ID"] = f"<{sample['id']}@sample.example>"
    if "replies_to" in sample:
        message["In-Reply-To"] = f"<{sample['replies_to']}@sample.example>"
    for name, value in sample.get("headers", {}).items():
        message[name] = value
    message.set_content(dated(sample.get("html") or sample["text"]), "html" if "html" in sample else "plain")
    if "event" in sample:
        message.add_alternative(invitation(sample, now), "calendar")
    return message


def spelled(day: date) -> str:
    return f"{day:%A, %B} {day.day}"


def invitation(sample: Sample, now: datetime) -> str:
    details = sample["event"]
    start = datetime.combine(
        now.date() + timedelta(days=details["in_days"]), time(details["hour"]), now.tzinfo
    )
    calendar = icalendar.Calendar(method="REQUEST", version="2.0", prodid="-//Nexo Mail//Sample//EN")
    calendar.add_component(
        icalendar.Event.new(
            uid=sample["id"],
            summary=details["title"],
            location=details["location"],
            start=start,
            end=start + timedelta(hours=1),
        )
    )
    return str(calendar.to_ical().decode())
