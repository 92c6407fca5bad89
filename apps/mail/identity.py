"""Decides when two copies are the same message, so that it is stored once."""

import hashlib
import re
from collections import defaultdict
from datetime import UTC, timedelta

from django.db.models import Q

from apps.mail.models import Message, Source
from apps.mail.reading.parse import Parsed
from apps.mail.reading.subjects import bare_subject
from apps.text.folding import fold_for_search
from apps.text.links import URL

# A forwarding server delivers its copy a little later, and HEY gives only the minute.
LEEWAY = timedelta(minutes=10)
OPENING_WORDS = 40


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def identity_of(parsed: Parsed) -> str:
    # An id alone is not enough: senders reuse them, and a forged one must not replace a real message.
    parts = [parsed.sender_email, bare_subject(parsed.subject).casefold()]
    if parsed.message_id:
        parts.append(parsed.message_id)
    else:
        minute = f"{parsed.sent_at.astimezone(UTC):%F %R}" if parsed.sent_at else ""
        parts += [minute, " ".join(parsed.text.split())[:200]]
    return hashed("\n".join(parts))


class DuplicateCandidates:
    """Holds other sources' messages that a batch may repeat, where one side's identity is unreliable."""

    def __init__(self, source: Source, batch: list[Message]) -> None:
        self.by_sender: dict[str, list[Message]] = defaultdict(list)
        if not batch:
            return
        times = [moment for message in batch for moment in (message.sent_at, message.received_at)]
        span = min(times) - LEEWAY, max(times) + LEEWAY
        vague_senders = {message.sender_email for message in batch if lacks_reliable_id(message)}
        stored = Message.objects.filter(
            Q(message_id="") | Q(second_hand=True) | Q(sender_email__in=vague_senders),
            Q(received_at__range=span) | Q(sent_at__range=span),
            sender_email__in={message.sender_email for message in batch},
        )
        for message in stored.exclude(copies__source=source):
            self.by_sender[message.sender_email].append(message)

    def take(self, message: Message) -> Message | None:
        """Returns the stored message that this one repeats, if there is one.

        Each is given once: two alike messages in one source are two messages.
        """
        candidates = self.by_sender[message.sender_email]
        twins = [other for other in candidates if is_same_message(message, other)]
        if twin := min(twins, key=lambda other: distance(message, other), default=None):
            candidates.remove(twin)
        return twin


def lacks_reliable_id(message: Message) -> bool:
    return not message.message_id or message.second_hand


def distance(first: Message, second: Message) -> timedelta:
    times = [(message.sent_at, message.received_at) for message in (first, second)]
    return min(abs(a - b) for a in times[0] for b in times[1])


def is_same_message(first: Message, second: Message) -> bool:
    if not lacks_reliable_id(first) and not lacks_reliable_id(second):
        return False
    if first.message_id and second.message_id:
        # Apple Mail garbles a subject that is not encoded.
        return first.message_id == second.message_id and "\ufffd" in first.subject + second.subject
    return (
        distance(first, second) <= LEEWAY
        and words(bare_subject(first.subject)) == words(bare_subject(second.subject))
        and (opens_within(first, second) or opens_within(second, first))
    )


def opens_within(message: Message, other: Message) -> bool:
    """Tells whether the message's opening words are in the other's text.

    Two renderings differ in a few words, but two alerts may differ only in a figure.
    """
    opening = words(message.text)[:OPENING_WORDS]
    if message.left_out:
        opening = opening[:-1]  # A preview may end in half a word.
    known = set(words(f"{other.text} {other.signature} {other.quoted}"))
    missing = [word for word in opening if word not in known]
    return len(missing) <= len(opening) // 5 and not any(re.search(r"\d", word) for word in missing)


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold_for_search(URL.sub("", text)))


def squeezed(text: str) -> str:
    """Returns its words alone, which survive wrapping, bullets and quotation marks."""
    return f" {' '.join(words(text))} "
