"""Stores who wrote to whom in each message, and loads those rows as a `History`."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import F, Min, Q

from apps.core.addresses import canonical
from apps.core.models import Preferences
from apps.mail.models import Envelope, Message
from apps.people.history import LOOK_BACK, History
from apps.people.history_entries import NOBODY, HistoryEntry, entries_of, group_key, list_key
from apps.people.models import Contact, Correspondent

CHUNK = 500
HEADERS = (
    "message_id",
    "references",
    "sender",
    "sender_email",
    "original_sender",
    "to",
    "cc",
    "subject",
    "headers",
    "received_at",
)


def record_contacts() -> None:
    """Adds the contacts of all mail that has none, or that has changed sides with the reader's addresses."""
    Envelope.objects.filter(identity__in=Message.objects.values("identity")).delete()
    for model, field in ((Message, "message"), (Envelope, "envelope")):
        sent = model.objects.filter(outgoing=True).values("pk")
        Contact.objects.filter(outgoing=False, **{f"{field}__in": sent}).delete()
        Contact.objects.filter(outgoing=True, **{f"{field}__isnull": False}).exclude(
            **{f"{field}__in": sent}
        ).delete()
        ids = list(model.objects.filter(contacts=None).values_list("pk", flat=True))
        for start in range(0, len(ids), CHUNK):
            record(model, field, ids[start : start + CHUNK])


@transaction.atomic
def record(model: type[Message | Envelope], field: str, ids: list[int]) -> None:
    Preferences.lock()  # Two sources may finish their syncs at once.
    unrecorded = model.objects.filter(pk__in=ids, contacts=None).only(*HEADERS, "outgoing")
    reader = Preferences.load()
    entries = [(mail, entry) for mail in unrecorded for entry in entries_of(mail, reader)]
    keys = {entry.key for _, entry in entries}
    Correspondent.objects.bulk_create([Correspondent(key=key) for key in keys], ignore_conflicts=True)
    correspondents = Correspondent.objects.in_bulk(keys, field_name="key")
    Contact.objects.bulk_create(
        Contact(
            correspondent=correspondents[entry.key],
            **{field: mail},
            **dict(zip(HistoryEntry._fields[1:], entry[1:], strict=True)),
        )
        for mail, entry in entries
    )


def history_for(messages: Iterable[Message]) -> History:
    """Returns all that the reader has sent, and what else bears on these messages. Headers are enough."""
    keys, earliest = set(), None
    for message in messages:
        keys |= {canonical(message.sender_email), list_key(message.list_id), group_key(message)}
        earliest = min(earliest or message.received_at, message.received_at)
    if not earliest:
        return History([])
    recent = Q(at__gte=earliest - LOOK_BACK)
    if len(keys) <= CHUNK:
        written_to = Contact.objects.filter(outgoing=True).values("correspondent")
        recent &= Q(correspondent__in=Correspondent.objects.filter(Q(key__in=keys) | Q(pk__in=written_to)))
    sent, received = Contact.objects.filter(outgoing=True), Contact.objects.filter(recent, outgoing=False)
    rows = (
        contacts.annotate(key=F("correspondent__key")).values_list(*HistoryEntry._fields)
        for contacts in (sent, received)
    )
    return History(HistoryEntry(*row) for each in rows for row in each)


def history_changed_since() -> datetime | None:
    """Returns the time of the oldest contact that was recorded after the last `accept_history`."""
    oldest: datetime | None = Contact.objects.filter(is_new=True).aggregate(at=Min("at"))["at"]
    return oldest


def accept_history() -> None:
    Contact.objects.filter(is_new=True).update(is_new=False)


def forget_contacts(message: Message, **kwargs: Any) -> None:
    """Deletes a message's contacts, to be recorded again, since a fuller copy has other headers."""
    message.contacts.all().delete()


def forget_strangers(**kwargs: Any) -> None:
    Correspondent.objects.filter(contacts=None).delete()


def answered_messages() -> set[int]:
    """Returns the ids of the stored messages that the reader went on to answer."""
    sent = Contact.objects.filter(outgoing=True)
    contacts = Contact.objects.annotate(key=F("correspondent__key"))
    history = History(
        HistoryEntry(*row) for row in contacts.filter(outgoing=True).values_list(*HistoryEntry._fields)
    )
    if not history.sent_by_topic:
        return set()
    may_be = Q(correspondent__in=sent.values("correspondent")) | Q(header_id__in=sent.values("in_reply_to"))
    received = contacts.filter(
        Q() if NOBODY in history.sent else may_be, outgoing=False, message__isnull=False
    )
    rows = received.exclude(key__startswith="<").values_list("message", *HistoryEntry._fields)
    return {pk for pk, *entry in rows if history.find_answer(HistoryEntry(*entry))}
