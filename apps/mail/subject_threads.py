"""Threads replies that have no In-Reply-To or References, by subject, participants and time."""

from collections import defaultdict
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef

from apps.core.addresses import canonical
from apps.core.models import Preferences
from apps.mail.models import Copy, Message
from apps.mail.reading.subjects import topic_of
from apps.mail.threads import join
from apps.text.passages import split_forwarded

LONGEST_SILENCE = timedelta(days=30)  # After that, a reply has to quote what it answers.
MOST_CANDIDATES = 50
OPENING_LENGTH, SHORTEST_OPENING = 60, 12


def adopt_orphans(since: datetime) -> None:
    """Joins each such reply from `since` on to the thread of the message that it most likely answers."""
    by_provider = Copy.objects.filter(message=OuterRef("pk")).exclude(remote_thread="")
    unthreaded = Message.objects.filter(~Exists(by_provider), received_at__gte=since, references=[])
    in_order = unthreaded.only("subject", "text", "quoted").order_by("received_at", "pk").iterator()
    if not (orphans := [message.pk for message in in_order if message.is_reply or earlier_mail_in(message)]):
        return
    by_topic = defaultdict(list)
    for pk, subject, at in Message.objects.values_list("pk", "subject", "received_at"):
        by_topic[topic_of(subject)].append((at, pk))
    reader = Preferences.load()
    for reply in (Message.objects.get(pk=pk) for pk in orphans):
        newest_first = sorted(by_topic[topic_of(reply.subject)], reverse=True)
        # Many programs give only the minute, so a quick reply can have its parent's time.
        alike = [pk for at, pk in newest_first if at <= reply.received_at and pk != reply.pk]
        candidates = list(Message.objects.filter(pk__in=alike[:MOST_CANDIDATES]).order_by("-received_at"))
        if reply.is_reply and reply.second_hand and not reply.to:
            adopt_without_recipients(reply, [m for m in candidates if m.received_at < reply.received_at])
        elif (parent := likely_parent(reply, candidates, reader)) and parent.thread != reply.thread:
            attach(reply, parent)


@transaction.atomic
def attach(reply: Message, parent: Message) -> None:
    Preferences.lock()  # Another source may have moved either of them meanwhile.
    threads = dict(Message.objects.filter(pk__in=[reply.pk, parent.pk]).values_list("pk", "thread"))
    join([threads[reply.pk]], into=threads[parent.pk])


def earlier_mail_in(message: Message) -> str:
    """Some programs add no Re:, and then only what a message quotes or passes on shows that it follows."""
    return f"{split_forwarded(message.text)[1]} {message.quoted}".strip()


def likely_parent(reply: Message, candidates: list[Message], reader: Preferences) -> Message | None:
    """Prefers the one that it quotes, then one between the same two people, then the latest."""
    said = flattened(earlier_mail_in(reply))

    def evidence(parent: Message) -> tuple[bool, bool, bool]:
        is_quoted = is_quoted_in(said, parent)
        is_recent = reply.received_at - parent.received_at <= LONGEST_SILENCE
        if not (reply.is_reply and topic_of(reply.subject) and is_recent):
            return is_quoted, False, False
        # The reader takes part in everything, so only somebody else ties two messages together.
        shared = {
            address for address in participants(reply) & participants(parent) if not reader.is_own(address)
        }
        return is_quoted, is_exchange(reply, parent), bool(shared and reader.own_addresses)

    parent = max(candidates, key=evidence, default=None)
    return parent if parent and any(evidence(parent)) else None


def participants(message: Message) -> set[str]:
    return set(map(canonical, filter(None, [*message.answer_addresses, *message.to, *message.cc])))


def is_exchange(reply: Message, parent: Message) -> bool:
    writer, answered = canonical(reply.author_email), canonical(parent.author_email)
    shared = participants(reply) & participants(parent)
    return {writer, answered} <= shared and len(shared) > 1


def flattened(text: str) -> str:
    return " ".join(text.replace(">", " ").split())


def is_quoted_in(said: str, parent: Message) -> bool:
    opening = flattened(parent.text[: 4 * OPENING_LENGTH])[:OPENING_LENGTH]
    return len(opening) >= SHORTEST_OPENING and opening in said


def adopt_without_recipients(reply: Message, candidates: list[Message]) -> None:
    """Apple Mail names none. A wrong parent would close a request, so the choice has to be plain."""
    if quoted := flattened(reply.quoted):
        by_words = [m for m in candidates if m.text and flattened(m.text)[:OPENING_LENGTH] in quoted]
        candidates = by_words or [
            m for m in candidates if m.sender_email and m.sender_email in quoted.lower()
        ]
    else:
        candidates = [m for m in candidates if reply.received_at - m.received_at <= LONGEST_SILENCE]
    others = [m for m in candidates if m.sender_email != reply.sender_email]
    is_unclear = len({m.sender_email for m in others}) > 1 and len({m.thread for m in others}) > 1
    if is_unclear or not candidates or not topic_of(reply.subject):
        return
    parent = (others or candidates)[0]
    with transaction.atomic():
        reply.references = [parent.message_id or parent.identity]
        reply.to = parent.to if parent.sender_email == reply.sender_email else [parent.sender_email]
        attach(reply, parent)
        reply.save(update_fields=["references", "to"])
