"""Loads the training data: the invented mail and sentences here, and real folders labelled for `eval`."""

import json
import random
import re
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import formataddr, parseaddr
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from apps.core.models import Preferences
from apps.mail.connectors.base import Fetched, Listed
from apps.mail.reading.body_reader import BodyReader
from apps.mail.reading.parse import parse
from apps.mail.reading.subjects import without_prefixes
from apps.mail.store import as_message
from apps.people.history import Relation
from apps.triage.builtin.reading import Reading
from apps.triage.evaluation.labelled import Label, from_folder

HERE = Path(__file__).parent
READER = "reader@example.org"
ONE_LINER_STEP = 5
DESKS = ("info", "hello", "office", "team", "contact", "mail", "admin")
MARKED = re.compile(r"\[\[(.*?)\]\]", re.S)
GREETED = re.compile(r"(?:\w+ )?([A-Z][a-z]+)[,:!]")
HEADERS = {
    "bulk": ("List-Unsubscribe", "<mailto:leave@list.example>"),
    "list": ("List-Id", "<list.example>"),
    "post": ("List-Post", "<mailto:talk@list.example>"),
    "auto": ("Auto-Submitted", "auto-generated"),
    "autoreply": ("X-Autoreply", "yes"),
    "reply": ("In-Reply-To", "<earlier@example.org>"),
}


@dataclass
class Sample:
    reading: Reading
    label: Label
    origin: str  # This names its file or folder.
    is_real: bool
    writer: str = ""
    category: str = ""
    language: str = ""
    requests: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.writer = self.writer or likely_writer(self)

    def unread(self) -> Reading:
        """Returns its reading afresh, for when the weights have changed."""
        old = self.reading
        return Reading(old.message, old.preferences, old.zone, old.relation)


def likely_writer(sample: Sample) -> str:
    """Infers the kind of writer from the label and the headers, as most labels do not name it."""
    reading, label = sample.reading, sample.label
    message = reading.message
    if message.is_discussion or message.is_auto_reply or not label.bucket:
        return "person"
    is_familiar = reading.relation.is_known or reading.audience.is_colleague or message.is_reply
    is_typed = reading.looks_typed and (is_familiar or reading.is_from_own_name or message.is_from_webmail)
    if not sample.is_real:
        if sample.category in ("newsletter", "other"):
            return "mailing"
        is_letter = sample.category in ("work", "personal") and not (
            message.is_bulk or message.has_machine_sender
        )
        return "person" if is_letter or (is_typed and sample.category != "notification") else "notice"
    if label.bucket != "noise":
        return "person" if is_typed or (reading.looks_typed and reading.relation.reader_names) else "notice"
    # A person who writes to many is noise too, but not under a firm's name, and not a stranger who sells.
    is_to_many = reading.audience.reach != "alone" and not reading.cues["advert"]
    if is_typed and (label.also_ok or (reading.is_from_own_name and (is_familiar or is_to_many))):
        return "person"
    is_circular = not label.also_ok or reading.audience.reach in ("alias", "unnamed")
    return "mailing" if is_circular and not label.payment else "notice"


def invented(paths: list[Path]) -> list[Sample]:
    with closing(BodyReader()) as reader:
        rows = (
            (path.stem, json.loads(line)) for path in paths for line in path.read_text("utf-8").splitlines()
        )
        return [as_sample(row, origin, reader) for origin, row in rows]


def as_sample(row: dict[str, Any], origin: str, reader: BodyReader) -> Sample:
    """Writes the row as a message, so that it is read as real mail is."""
    signals, mail = set(row.get("signals", [])), EmailMessage()
    name, me = parseaddr(row.get("me", READER))
    others = ["a@example.org", "b@example.org"] * ("many" in signals)
    to = row.get("to", ["other@example.org" if "cc" in signals else me, *others])
    mail["From"], mail["Subject"], mail["To"] = row["from"], row["subject"], ", ".join(to)
    mail["Cc"] = ", ".join(row.get("cc", [me] * ("cc" in signals)))
    for header, value in (HEADERS[signal] for signal in HEADERS if signal in signals):
        mail[header] = value
    mail.set_content(MARKED.sub(r"\1", row["text"]))
    sent = datetime.fromisoformat(row.get("sent", "2026-03-10")).replace(hour=6, tzinfo=UTC)
    message = as_message(parse(mail.as_bytes(), reader), Fetched(Listed(""), b""), sent)
    if not name and not signals & {"cc", "many"} and (greeted := GREETED.match(message.text)):
        name = greeted[1]
    amount, currency, direction = row.get("payment", "  ").split(" ")
    label = Label.model_validate(
        {
            "message_id": "",
            "bucket": row["bucket"],
            "payment": {"amount": amount, "currency": currency, "direction": direction} if amount else None,
            "meeting": {"start": row["meeting"]} if "meeting" in row else None,
            "deadline": row.get("deadline"),
        }
    )
    reading = Reading(message, Preferences(addresses=me), ZoneInfo("UTC"), relation_of(signals, name))
    details = row.get("writer", ""), row.get("category", ""), row.get("lang", ""), MARKED.findall(row["text"])
    return Sample(reading, label, origin, False, *details)


def relation_of(signals: set[str], reader_name: str) -> Relation:
    has_tags = bool(signals & {"own_topic", "other_topic"})
    return Relation(
        written_to=int(bool(signals & {"known", "answers"})),
        received=12 * ("frequent" in signals),
        list_posts=int("post" in signals and (has_tags or bool(signals & {"joined", "answers"}))),
        own_topic="own_topic" in signals if has_tags else None,
        in_thread=bool(signals & {"joined", "answers"}),
        replies_to_reader="answers" in signals,
        reader_names=(reader_name,),
    )


def real(folder: Path) -> list[Sample]:
    mail = from_folder(folder, Preferences())
    return [
        Sample(
            Reading(message, mail.preferences, mail.zone, mail.history.relation(message)),
            label,
            folder.name,
            True,
        )
        for message, label in mail.cases
    ]


def one_liners(labelled: list[tuple[str, str]], people: list[Sample]) -> list[Sample]:
    """Returns some of the sentences as whole messages. A few come to an alias, and a few from a list."""
    chance, rows = random.Random(1), []
    for sentence, label in labelled[::ONE_LINER_STEP]:
        like = chance.choice(people).reading.message
        desk = f"{chance.choice(DESKS)}@firm.example"
        row = {
            # A small firm writes its letters from such an address.
            "from": chance.choices([formataddr((like.sender, like.sender_email)), desk], [4, 1])[0],
            "subject": chance.choice([without_prefixes(like.subject), ""]),
            "text": sentence,
            "to": chance.choices([READER, "alias@example.net"], [3, 1]),
            "bucket": "action" if label == "request" else "fyi",
            "signals": chance.choices([[], ["known"]], [2, 1])[0],
        }
        if label == "other" and chance.random() < 0.35:
            row |= {"from": "news@list.example", "signals": ["bulk", "list"], "bucket": "noise"}
        rows.append(row | {"writer": "mailing" if row["bucket"] == "noise" else "person"})
    with closing(BodyReader()) as reader:
        return [as_sample(row, "one-liners", reader) for row in rows]


def invented_sentences() -> list[tuple[str, str]]:
    """Returns each sentence with its label."""
    lines = (
        line for path in sorted(HERE.glob("sentences/*.tsv")) for line in path.read_text("utf-8").splitlines()
    )
    return [(sentence, label) for label, sentence in (line.split("\t") for line in lines)]
