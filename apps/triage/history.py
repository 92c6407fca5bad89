"""What the reader has done before: whom they write to, and which verdicts they corrected."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from apps.mail.models import WEBMAIL, Message
from apps.triage.builtin.words import stems
from apps.triage.models import Correction

MOST_CORRECTIONS = 500
SIMILAR_FROM = 0.5
PULL = 8  # log-odds, for a message just like a corrected one


@dataclass(frozen=True)
class Example:
    message: Message
    bucket: str
    words: frozenset[str]


def telling_words(message: Message) -> frozenset[str]:
    return frozenset(word for word in stems(f"{message.subject} {message.text[:400]}") if len(word) > 3)


def load_examples() -> list[Example]:
    corrections = Correction.objects.select_related("message").order_by("-at")[:MOST_CORRECTIONS]
    return [Example(c.message, c.bucket, telling_words(c.message)) for c in corrections]


def similar(examples: list[Example], message: Message) -> list[tuple[float, Example]]:
    """The likest first, and of equals the latest. One sender alone is not enough: a shop sends all kinds."""
    words = telling_words(message) if examples else frozenset()
    found = []
    for example in (example for example in examples if example.message != message):
        shared = 2 * len(words & example.words) / (len(words) + len(example.words) or 1)
        origin = 0.2 * (example.message.party == message.party)
        origin += 0.2 * (example.message.sender_email == message.sender_email)
        if (likeness := origin + shared * (1 - origin)) >= SIMILAR_FROM:
            found.append((likeness, example))
    return sorted(found, key=lambda pair: -pair[0])


@dataclass(frozen=True)
class History:
    first_written: dict[str, datetime] = field(default_factory=dict)  # by address
    names: frozenset[str] = frozenset()  # of those people, as they sign
    examples: list[Example] = field(default_factory=list)

    @classmethod
    def load(cls) -> "History":
        first_written = first_written_to()
        senders = Message.objects.filter(outgoing=False).values_list("sender", "sender_email").distinct()
        names = frozenset(name.casefold() for name, address in senders if address in first_written)
        return cls(first_written, names, load_examples())

    @cached_property
    def domains(self) -> set[str]:
        domains = {address.rpartition("@")[2] for address in self.first_written}
        return {domain for domain in domains if not WEBMAIL.fullmatch(domain)}

    def knows(self, message: Message) -> bool:
        """As on the day it arrived."""
        return self.first_written.get(message.sender_email, message.received_at) < message.received_at

    def has_namesake(self, message: Message) -> bool:
        is_stranger = (
            message.sender_email not in self.first_written and message.sender_domain not in self.domains
        )
        return is_stranger and " " in message.sender and message.sender.casefold() in self.names

    def leaning(self, message: Message) -> dict[str, float]:
        return {example.bucket: PULL * likeness for likeness, example in similar(self.examples, message)[:1]}


def first_written_to() -> dict[str, datetime]:
    sent = Message.objects.filter(outgoing=True).order_by("-received_at")
    return first_written_in(sent.only("to", "cc", "received_at", "headers", "subject"))


def first_written_in(newest_first: Iterable[Message]) -> dict[str, datetime]:
    written = (message for message in newest_first if not message.is_auto_reply)
    return {address: message.received_at for message in written for address in [*message.to, *message.cc]}
