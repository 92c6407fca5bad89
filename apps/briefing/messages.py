"""Loads the received messages that a briefing lists, with their verdicts and open or closed state."""

from sys import intern
from typing import Any

from django.db.models import QuerySet

from apps.briefing.types import ListedMeeting, ListedMessage, ListedPayment
from apps.core.clock import Window
from apps.followups.closing import MARKED_DONE, PAID, PUT_AWAY
from apps.followups.models import Closed, Loop, Mark, state_at
from apps.mail.copies import copy_states
from apps.mail.models import Copy, Message
from apps.money.models import TransactionMessage
from apps.money.queries import fixed_payments_of
from apps.schedule.mentions import meetings_of
from apps.schedule.queries import occasion_fields
from apps.triage.models import Correction

COLUMNS = {
    **{name: name for name in ("id", "message_id", "thread", "sender", "sender_email", "subject")},
    **{name: name for name in ("received_at", "left_out")},
    **{name: f"verdict__{name}" for name in ("bucket", "reason", "decided_by", "unsure")},
    **{name: f"verdict__{name}" for name in ("surfaced", "muted", "suspicious")},
    **{
        name: f"verdict__judgment__{name}"
        for name in ("category", "summary", "importance", "topics", "deadline")
    },
    "addresses_an_ai": "traits__addresses_an_ai",
    "is_promotion": "traits__is_promotion",
    "item": "item_message__item",
}
# These take few values, so a large briefing keeps one copy of each.
REPEATED = ("sender", "sender_email", "bucket", "category", "reason", "decided_by")
STANDING = [f"item_message__{name}" for name in ("closed_because", "closed", "lapses_at", "wakes_at")]


def listed_messages(
    messages: QuerySet[Message], window: Window, copies: QuerySet[Copy]
) -> list[ListedMessage]:
    """Returns the judged, received messages that have one of these copies."""
    judged = messages.filter(outgoing=False, verdict__isnull=False)
    where = copy_states(copies.filter(message__in=messages.values("pk")))
    listed = []
    rows = judged.values_list(*COLUMNS.values(), *STANDING).iterator()
    for *values, because, closed, lapses_at, wakes_at in rows:
        fields = dict(zip(COLUMNS, values, strict=True))
        for name in REPEATED:
            fields[name] = intern(fields[name])
        message = ListedMessage(**fields)
        if (place := where.get(message.id)) and message.received_at <= window.until:
            message.message_id, message.left_out = message.message_id or None, message.left_out or None
            message.received_at = message.received_at.astimezone(window.zone)
            message.sources, message.flags = place.sources, place.flags
            message.link = None if message.suspicious else place.link
            if message.bucket == "action":
                close(message, state_at(window.until, closed or "", lapses_at, wakes_at), because)
            elif message.bucket == "fyi" and place.is_put_away:
                close(message, Closed.DONE.value, PUT_AWAY)
            message.unsure = message.unsure and not place.is_put_away
            listed.append(message)
    drop_answered_doubts([message for message in listed if message.unsure], window)
    close_non_actions({m.id: m for m in listed if m.bucket != "action"}, messages, window)
    return listed


def drop_answered_doubts(unsure: list[ListedMessage], window: Window) -> None:
    """Clears `unsure` on the messages that the reader has replied to, as they need no second look."""
    sent = Message.objects.filter(outgoing=True, received_at__lte=window.until).order_by("received_at")
    threads = {message.thread for message in unsure}
    last_reply = dict(sent.filter(thread__in=threads).values_list("thread", "received_at"))
    for message in unsure:
        message.unsure = last_reply.get(message.thread, message.received_at) <= message.received_at


def close(message: ListedMessage, how: str | None, because: str) -> None:
    message.closed = how
    message.closed_because = "You snoozed it." if how == Mark.State.SNOOZED else how and because
    message.unsure = message.unsure and not how


def close_non_actions(news: dict[int, ListedMessage], messages: QuerySet[Message], window: Window) -> None:
    """Closes the messages that ask for nothing, if they are paid bills or the reader has marked them.

    Such a message has no open item that would say so.
    """
    bills = TransactionMessage.objects.filter(message__in=messages.values("pk"), is_bill=True)
    for bill in (each for each in bills.select_related("transaction") if each.message_id in news):
        if bill.transaction.direction != "due" and not news[bill.message_id].closed:
            close(news[bill.message_id], Closed.PAID.value, PAID)
    # Suspicious mail is noise already, so moving it there can only mean that the reader is done with it.
    corrected = Correction.objects.filter(pk__in=[pk for pk, message in news.items() if message.suspicious])
    for pk in corrected.values_list("pk", flat=True):
        close(news[pk], Closed.DONE.value, MARKED_DONE)
    marks = Mark.objects.filter(message__in=messages.values("pk"), loop=Loop.RECEIVED)
    for pk, state in marks.exclude(until__lte=window.until).values_list("message", "state"):
        if pk in news:
            close(news[pk], None if state == Mark.State.OPEN else state, MARKED_DONE)


def add_mentions(messages: list[ListedMessage], window: Window) -> None:
    """Gives each message its payments and its meeting, for the digest and the narration."""
    ids = [message.id for message in messages]
    payments, meetings = fixed_payments_of(ids), meetings_of(ids)
    for message in messages:
        for payment in (each for each in payments.get(message.id, []) if each.direction):
            fields: dict[str, Any] = {name: getattr(payment, name) for name in ListedPayment.__annotations__}
            message.payments.append(ListedPayment(**fields))
        message.payment = next(iter(message.payments), None)
        if meeting := meetings.get(message.id):
            message.meeting = ListedMeeting(**occasion_fields(meeting, window), cancelled=meeting.cancelled)
