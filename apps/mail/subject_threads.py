"""Threads replies that have no In-Reply-To or References, by subject, participants and time."""

from collections import defaultdict
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef

from apps.core.addresses import canonical
from apps.core.models import Preferences
from apps.mail.identity import squeezed
from apps.mail.models import Copy, Message
from apps.mail.reading.subjects import topic_of
from apps.mail.threads import join
from apps.text.passages import split_forwarded

LONGEST_SILENCE = timedelta(days=30)  # After that, a reply has to quote what it answers.
MOST_CANDIDATES = 50
OPENING_WORDS = (10, 20, 40, 80, 160)
SHORTEST_OPENING = 10  # It is counted in letters.


def thread_by_subject(since: datetime) -> None:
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
    """Returns the text that a message quotes or forwards.

    Some programs add no Re:, and then only what a message quotes or passes on shows that it follows.
    """
    return f"{split_forwarded(message.text)[1]} {message.quoted}".strip()


def likely_parent(reply: Message, candidates: list[Message], reader: Preferences) -> Message | None:
    """Returns the message that a reply most likely answers.

    It prefers the one that is quoted, then one between the same two people, then the latest.
    """
    said = squeezed(earlier_mail_in(reply))

    def evidence(parent: Message) -> tuple[int, bool, bool, bool]:
        quoted = quoted_length(said, parent)
        is_recent = reply.received_at - parent.received_at <= LONGEST_SILENCE
        is_likely = reply.is_reply and topic_of(reply.subject) and is_recent
        if not quoted and (not is_likely or quotes_another(said, parent)):
            return 0, False, False, False
        # The reader takes part in everything, so only somebody else ties two messages together.
        shared = {each for each in participants(reply) & participants(parent) if not reader.is_own(each)}
        is_same_firm = bool(quoted) and any(to.endswith(f"@{reply.party}") for to in parent.to)
        return quoted, is_exchange(reply, parent), bool(shared and reader.own_addresses), is_same_firm

    parent = max(candidates, key=evidence, default=None)
    return parent if parent and any(evidence(parent)) else None


def participants(message: Message) -> set[str]:
    return set(map(canonical, filter(None, [*message.answer_addresses, *message.to, *message.cc])))


def is_exchange(reply: Message, parent: Message) -> bool:
    writer, answered = canonical(reply.author_email), canonical(parent.author_email)
    shared = participants(reply) & participants(parent)
    return {writer, answered} <= shared and len(shared) > 1


def quoted_length(said: str, parent: Message) -> int:
    """Returns the longest of OPENING_WORDS for which that much of the parent's opening is quoted."""
    opening = squeezed(parent.text[:2000]).split()
    is_telling = len("".join(opening)) >= SHORTEST_OPENING
    return max((n for n in OPENING_WORDS if is_telling and f" {' '.join(opening[:n])} " in said), default=0)


def quotes_another(said: str, parent: Message) -> bool:
    """Tells whether the quoted text comes from some other message than this parent.

    A reply may trim what it quotes, but a conversation's first message would leave some line there.
    """
    lines = [line for line in map(squeezed, parent.text[:5000].split("\n")) if len(line.split()) >= 4]
    quotes_much = len(said.split()) >= OPENING_WORDS[0]
    return (
        quotes_much
        and not parent.is_reply
        and bool(lines)
        and not any(piece in said for line in lines for piece in (line[:25], line[-25:]))
    )


def adopt_without_recipients(reply: Message, candidates: list[Message]) -> None:
    """Threads a reply that names no recipients, as none from Apple Mail does.

    A wrong parent would close a request, so the choice has to be plain.
    """
    if quoted := reply.quoted:
        by_words = [m for m in candidates if quoted_length(squeezed(quoted), m)]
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
