"""Estimates which kind of sender wrote a message: a person, an automatic notice or a bulk mailing."""

import re
from typing import Literal, get_args

from apps.mail.models import Shelf
from apps.mail.reading.subjects import FORWARD_PREFIX
from apps.text.folding import stems
from apps.text.lexicon import either
from apps.text.linear import DECISIVE, Features, Trained, bag, signals, steps
from apps.triage.builtin.reading import Reading

Writer = Literal["person", "notice", "mailing"]

WRITERS: tuple[Writer, ...] = get_args(Writer)
WRITER = Trained(__file__, "writer")
SENDERS = {
    "no reply": re.compile(either("senders.no_reply")),
    "service": re.compile(rf"^{either('senders.service')}"),
    "publisher": re.compile(either("senders.publisher")),
}
MARKUP = re.compile(r"<(?:html|table|td|font|br)\b", re.I)
# The provider's filing adds these log-odds. Too little of the training mail has any to learn them from.
FILED: dict[str, dict[str, float]] = {
    Shelf.PRIMARY: {"mailing": -1},
    Shelf.PROMOTIONS: {"mailing": 2},
    Shelf.SOCIAL: {"person": -2},
    Shelf.UPDATES: {"person": -2},
    Shelf.IMBOX: {"mailing": -2},
    Shelf.FEED: {"mailing": 3},
    Shelf.PAPER_TRAIL: {"notice": 3},
}


def writer_chances(reading: Reading, features: Features) -> dict[str, float]:
    leaning = dict(FILED.get(reading.message.shelf, {}))
    # Whatever its headers say, the other side of the reader's own conversation is no mailing.
    if reading.relation.replies_to_reader or reading.relation.is_usually_answered:
        leaning["mailing"] = -4
    return WRITER.chances(features, leaning)


def writer_features(reading: Reading) -> Features:
    message, audience = reading.message, reading.audience
    mailbox = message.sender_email.partition("@")[0]
    name = [word for word in stems(message.sender.partition("@")[0]) if len(word) > 2]
    marks = {
        "bulk": reading.is_bulk,
        "list": message.list_id and not message.is_discussion,
        "generated": message.is_generated,
        **{sender: pattern.search(mailbox) for sender, pattern in SENDERS.items()},
        "own name": reading.is_from_own_name,
        "firm's name": not reading.is_from_own_name and any(word in message.sender_domain for word in name),
        "plain pitch": DECISIVE * reading.is_plain_pitch,
        "looks typed": reading.looks_typed,
        "webmail": message.is_from_webmail,
        "colleague": audience.is_colleague,
        f"reach {audience.reach}": True,
        **steps("recipients", audience.count, 0, 1, 20),
        "reply": message.is_reply or message.references,
        "forward": reading.forwarded or FORWARD_PREFIX.match(message.subject),
        "calendar": message.calendar,
        "markup": message.markup,
        "raw html": MARKUP.search(message.text, 0, 2000),
        **steps("length", len(reading.passages[0]), 200, 700, 1500, 4000),
        **steps("links", len(message.links) * (not reading.forwarded), 0, 3, 10),
        **{f"{cue} {n}": count >= n for cue, count in reading.cues.items() for n in (1, 2, 4)},
        **history_marks(reading),
    }
    return Features(signals(marks), (bag(reading.stems), bag(stems(message.subject[:200]), "s:")))


def history_marks(reading: Reading) -> dict[str, object]:
    relation = reading.relation
    is_ignored = not relation.is_known and not reading.message.is_discussion
    return {
        "known": relation.is_known,
        "answered": relation.answered,
        "in thread": relation.in_thread,
        "replies to reader": relation.replies_to_reader,
        **steps("never answered", relation.received * is_ignored, 2, 9),
        "ignored group": relation.ignored_group and not reading.message.list_id,
        "template": is_ignored and relation.alike >= 2,
    }
