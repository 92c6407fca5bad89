"""Puts parsed mail in the database: one message however many copies, each in its thread."""

import hashlib
import re
from dataclasses import asdict
from datetime import UTC, datetime

from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal

from apps.core.models import Preferences
from apps.mail.connectors.base import Fetched
from apps.mail.models import Copy, Message, Source
from apps.mail.reading.parse import Parsed

# Sent with `message` when a copy shows that the stored text was only a fragment.
text_completed = Signal()

BODY_FIELDS = ["text", "quoted", "links", "calendar", "left_out"]
SUBJECT_PREFIXES = re.compile(r"^(?:\s*(?:(?:re|fwd?|aw|wg)\s*:|\[[^\]]*\]))+", re.I)


def as_message(parsed: Parsed, received_at: datetime) -> Message:
    message = Message(
        **asdict(parsed) | {"received_at": received_at, "sent_at": parsed.sent_at or received_at}
    )
    # An id alone is not enough: senders reuse them, and a forged one must not replace a real message.
    parts = [parsed.sender_email, SUBJECT_PREFIXES.sub("", parsed.subject).strip().casefold()]
    if parsed.message_id:
        parts.append(parsed.message_id)
    else:
        minute = f"{parsed.sent_at.astimezone(UTC):%F %R}" if parsed.sent_at else ""
        parts += [minute, " ".join(parsed.text.split())[:200]]
    message.identity = hashed("\n".join(parts))
    return message


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@transaction.atomic
def store(source: Source, batch: list[tuple[Fetched, Message]]) -> list[Message]:
    """Returns the messages that were new."""
    # One writer at a time, so that two sources cannot both add a message or split a thread.
    Preferences.objects.select_for_update().get(pk=Preferences.load().pk)
    stored = Message.objects.in_bulk({message.identity for _, message in batch}, field_name="identity")
    new, copies = [], []
    for fetched, message in batch:
        if existing := stored.get(message.identity):
            keep_fullest(existing, message)
        else:
            add_to_thread(message)
            new.append(stored.setdefault(message.identity, message))
        copies.append(
            Copy(
                message=stored[message.identity],
                source=source,
                remote_key=fetched.key,
                in_sent_folder=fetched.in_sent_folder,
                flags=fetched.flags,
            )
        )
    Copy.objects.bulk_create(copies, ignore_conflicts=True)
    return new


def keep_fullest(existing: Message, copy: Message) -> None:
    if len(copy.text) > 2 * len(existing.text):
        text_completed.send(Message, message=existing)
    if len(copy.text) > len(existing.text):
        for name in BODY_FIELDS:
            setattr(existing, name, getattr(copy, name))
        existing.save(update_fields=BODY_FIELDS)


def add_to_thread(message: Message) -> None:
    """A thread is named after its earliest known ancestor, in whatever order its messages arrive."""
    ancestors = message.references
    known = Message.objects.filter(message_id__in=ancestors[:1]).values_list("thread", flat=True).first()
    message.thread = known or thread_named(
        ancestors[0] if ancestors else message.message_id or message.identity
    )
    message.save()
    if ancestors:
        # Replies that came first could name the thread only after this message or a later ancestor.
        provisional = [thread_named(name) for name in [*ancestors[1:][-50:], message.message_id]]
        Message.objects.filter(thread__in=provisional).exclude(thread=message.thread).update(
            thread=message.thread
        )


def thread_named(message_id: str) -> str:
    return hashed(message_id)[:16]


def mark_outgoing() -> None:
    """Work out which mail is the reader's own. It can change whenever they add or remove an address."""
    own = Preferences.load().own_addresses
    filed_as_sent = Copy.objects.filter(in_sent_folder=True).values("message")
    candidates = Message.objects.filter(Q(outgoing=True) | Q(sender_email__in=own) | Q(pk__in=filed_as_sent))
    sent_ids = set(filed_as_sent.values_list("message", flat=True))
    for message in list(candidates.only("outgoing", "sender_email", "to", "headers")):
        written = message.pk in sent_ids or (
            message.sender_email in own and not message.failed_authentication
        )
        note_to_self = bool(message.to) and set(message.to) <= own | {message.sender_email}
        if message.outgoing != (written and not note_to_self):
            Message.objects.filter(pk=message.pk).update(outgoing=not message.outgoing)
