"""Saves parsed mail, deduplicated, threaded and indexed, with its copies' flags and older mail's headers."""

from datetime import datetime

from django.db import transaction
from django.dispatch import Signal

from apps.core.models import Preferences
from apps.mail import search, threads
from apps.mail.changes import note_changed
from apps.mail.connectors.base import Fetched, FetchedHeaders, Listed
from apps.mail.identity import DuplicateCandidates, identity_of
from apps.mail.models import Copy, Envelope, Message, Source
from apps.mail.reading.body import Body
from apps.mail.reading.parse import Parsed, assemble

# It is sent with `message` when another copy adds to it, and `was_fragment` if only a fragment was stored.
message_completed = Signal()
# It is sent after messages were pruned, or removed with their source.
mail_forgotten = Signal()

BODY_FIELDS = [
    "text",
    "quoted",
    "signature",
    "attached",
    "links",
    "anchors",
    "calendar",
    "markup",
    "left_out",
]
HEADER_FIELDS = [
    "identity",
    "message_id",
    "references",
    "sender",
    "original_sender",
    "to",
    "cc",
    "subject",
    "headers",
]


def as_message(parsed: Parsed, item: Fetched, received_at: datetime) -> Message:
    return Message(
        **vars(parsed) | {"received_at": received_at, "sent_at": parsed.sent_at or received_at},
        identity=identity_of(parsed),
        second_hand=item.second_hand,
        shelf=item.copy.shelf,
    )


@transaction.atomic
def store(source: Source, batch: list[tuple[Listed, Message | None]]) -> list[Message]:
    """Stores a batch of copies and their messages, and returns the messages that were new."""
    # One writer works at a time, so that two sources cannot both add a message or split a thread.
    Preferences.lock()
    stored = source.copies.filter(remote_key__in=[listed.key for listed, _ in batch])
    copies = {copy.remote_key: copy for copy in stored}
    owners, new = save_messages(source, batch, copies)
    moved = source.copies.filter(remote_id__in={listed.remote_id for listed, _ in batch} - {""})
    by_remote_id = dict(moved.values_list("remote_id", "message"))
    for listed, _ in batch:
        if copy := copies.get(listed.key):
            copy.flags = flags_of(listed)
            is_there = {} if "deleted" in copy.flags else {"missing_since": None}
            Copy.objects.filter(pk=copy.pk).update(flags=copy.flags, **is_there)
        elif (
            message_id := owners[listed.key].pk
            if listed.key in owners
            else by_remote_id.get(listed.remote_id)
        ):
            copies[listed.key] = new_copy(source, listed, message_id)
            if listed.remote_id:
                by_remote_id[listed.remote_id] = message_id
    Copy.objects.bulk_create([copy for copy in copies.values() if not copy.pk])
    # A new message counts only once it is judged, which notes it.
    note_changed({copy.message_id for copy in copies.values()} - {message.pk for message in new})
    threads.follow_provider(source, {listed.remote_thread for listed, _ in batch if listed.key in copies})
    return new


def save_messages(
    source: Source, batch: list[tuple[Listed, Message | None]], copies: dict[str, Copy]
) -> tuple[dict[str, Message], list[Message]]:
    """Returns the stored message of each remote key that was fetched, and those of them that are new."""
    arrivals = [(listed.key, message) for listed, message in batch if message]
    by_identity = Message.objects.in_bulk({m.identity for _, m in arrivals}, field_name="identity")
    duplicate_candidates = DuplicateCandidates(
        source, [m for _, m in arrivals if m.identity not in by_identity]
    )
    owners: dict[str, Message] = {}
    for key, arrival in arrivals:
        existing = copies[key].message if key in copies else owners.get(key)
        owners[key] = (
            existing or by_identity.get(arrival.identity) or duplicate_candidates.take(arrival) or arrival
        )
        by_identity.setdefault(arrival.identity, owners[key])
    new = [arrival for key, arrival in arrivals if owners[key] is arrival]
    for message in new:
        message.thread = threads.thread_as_named_by(message)
    Message.objects.bulk_create(new)
    search.index(new)
    for message in new:
        threads.join_by_headers(message)
    for key, arrival in arrivals:
        if owners[key] is not arrival:
            merge_fuller_copy(owners[key], arrival)
    return owners, new


def flags_of(listed: Listed) -> list[str]:
    return sorted(set(listed.flags))


def new_copy(source: Source, listed: Listed, message_id: int) -> Copy:
    return Copy(
        source=source,
        message_id=message_id,
        remote_key=listed.key,
        flags=flags_of(listed),
        in_sent_folder=listed.in_sent_folder,
        remote_id=listed.remote_id,
        remote_thread=listed.remote_thread,
        link=listed.link,
    )


def merge_fuller_copy(stored: Message, copy: Message) -> None:
    """Updates a stored message with whatever another copy has more of.

    A first-hand copy wins even if it is shorter: the other may hold hidden text, and lacks headers.
    """
    changed = ["shelf"] if copy.shelf and not stored.shelf else []
    is_longer = len(copy.full_text) > len(stored.full_text)
    if stored.second_hand and not copy.second_hand:
        changed += [
            *HEADER_FIELDS,
            "second_hand",
            *(BODY_FIELDS if copy.full_text or not copy.left_out else []),
        ]
    elif copy.message_id and not stored.message_id:
        changed += ["identity", "message_id"]
    if is_longer and (stored.second_hand or not copy.second_hand or (stored.left_out and not stored.text)):
        changed += BODY_FIELDS
    if not changed:
        return
    was_fragment = "text" in changed and (
        not len(stored.full_text) / 2 <= len(copy.full_text) <= 2 * len(stored.full_text)
        or bool(copy.calendar and not stored.calendar)
        or copy.failed_authentication > stored.failed_authentication
    )
    for name in changed:
        setattr(stored, name, getattr(copy, name))
    if "identity" in changed:
        thread = Message.objects.values_list("thread", flat=True).get(pk=stored.pk)
        threads.join([thread], into=threads.join_by_headers(stored))
    stored.save(update_fields=set(changed))
    search.index([stored])
    message_completed.send(Message, message=stored, was_fragment=was_fragment)


def store_envelopes(source: Source, items: list[FetchedHeaders]) -> None:
    envelopes = []
    for item in items:
        parsed = assemble(item.raw, Body())
        if received_at := parsed.received_at or item.provider_time:
            fields = {name: getattr(parsed, name) for name in (*HEADER_FIELDS[1:], "sender_email")}
            envelopes.append(
                Envelope(
                    **fields,
                    identity=identity_of(parsed),
                    received_at=received_at,
                    source=source,
                    in_sent_folder=item.in_sent_folder,
                )
            )
    Envelope.objects.bulk_create(envelopes, ignore_conflicts=True)
