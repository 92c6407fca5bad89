"""Loads mail whose right verdicts are known: a labelled mailbox, or what the reader corrected."""

from contextlib import closing
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import TypeVar
from zoneinfo import ZoneInfo

from django.utils import timezone
from pydantic import BaseModel, ValidationError, field_validator

from apps.core.clock import zone_named
from apps.core.errors import Problem
from apps.core.models import Preferences
from apps.mail.connectors.base import Fetched
from apps.mail.connectors.files.connector import list_files, read_file
from apps.mail.models import Message
from apps.mail.reading.body_reader import BodyReader
from apps.mail.reading.parse import parse
from apps.mail.store import as_message
from apps.money.payment import Direction
from apps.people.history import History
from apps.people.history_entries import entries_of
from apps.people.history_store import history_for
from apps.schedule.meeting import moment_or_day
from apps.triage.choices import Bucket
from apps.triage.models import Correction

Shape = TypeVar("Shape", bound=BaseModel)


class LabelledPayment(BaseModel):
    amount: Decimal
    currency: str
    direction: Direction


class LabelledMeeting(BaseModel):
    start: str

    @field_validator("start")
    @classmethod
    def is_iso(cls, start: str) -> str:
        return moment_or_day(start).isoformat()


class Label(BaseModel):
    message_id: str
    bucket: Bucket | None = None
    also_ok: list[Bucket] = []
    action: bool | None = None  # This is for labels that do not tell FYI from noise.
    payment: LabelledPayment | None = None
    meeting: LabelledMeeting | None = None
    deadline: date | None = None

    @property
    def accepted(self) -> set[str]:
        if self.bucket:
            return {self.bucket, *self.also_ok}
        return {"action"} if self.action else {"fyi", "noise"}


class MailboxDetails(BaseModel):
    me: list[str] = []
    timezone: str = ""
    currency: str = ""


@dataclass(frozen=True)
class LabelledMail:
    cases: list[tuple[Message, Label]]
    preferences: Preferences
    zone: ZoneInfo
    history: History


def from_corrections() -> LabelledMail:
    corrections = Correction.objects.select_related("message").order_by("pk")
    cases = [(c.message, Label(message_id=c.message.message_id, bucket=c.bucket)) for c in corrections]
    if not cases:
        raise Problem("You have corrected no message yet; correct some, or give a labelled mailbox's folder.")
    preferences = Preferences.load()
    return LabelledMail(cases, preferences, preferences.zone, history_for(message for message, _ in cases))


def from_folder(folder: Path, stored: Preferences) -> LabelledMail:
    """Loads a labelled mailbox from a folder.

    Its mail is read into memory, and never joins the reader's. `stored` supplies what about.json lacks.
    """
    lines = enumerate(text_of(folder / "labels.jsonl").splitlines(), 1)
    labels = [parsed(Label, line, f"labels.jsonl, line {number}") for number, line in lines if line.strip()]
    about_file = folder / "about.json"
    about = (
        parsed(MailboxDetails, text_of(about_file), about_file.name)
        if about_file.exists()
        else MailboxDetails()
    )
    preferences = Preferences(addresses="\n".join(about.me), currency=about.currency or stored.currency)
    messages = read_mail(folder)
    by_id = {message.message_id: message for message in messages}
    cases = []
    for label in labels:
        if label.bucket is None and label.action is None:
            raise Problem(f"The label of {label.message_id} has no bucket.")
        if not (message := by_id.get(label.message_id.strip("<> "))):
            raise Problem(f"labels.jsonl names {label.message_id}, but no mail in {folder} has that id.")
        cases.append((message, label))
    if not cases:
        raise Problem(f"{folder / 'labels.jsonl'} holds no label.")
    for message in messages:
        message.outgoing = message.is_written_by(preferences, in_sent_folder=False)
    history = History(entry for message in messages for entry in entries_of(message, preferences))
    return LabelledMail(
        cases, preferences, zone_named(about.timezone) if about.timezone else stored.zone, history
    )


def read_mail(folder: Path) -> list[Message]:
    messages = []
    with closing(BodyReader()) as reader:
        for item in (item for file in list_files(folder)[0] for item in read_file(file, folder)):
            if isinstance(item, Fetched):
                mail = parse(item.raw, reader)
                messages.append(as_message(mail, item, mail.received_at or timezone.now()))
    return messages


def text_of(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise Problem(f"{path} cannot be read ({error.strerror}).") from None
    except UnicodeDecodeError:
        raise Problem(f"{path} is not UTF-8; save it with that encoding.") from None


def parsed(shape: type[Shape], text: str, where: str) -> Shape:
    try:
        return shape.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        raise Problem(f"{where}: {' '.join([*map(str, fault['loc']), fault['msg']])}.") from None
