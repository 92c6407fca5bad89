"""Queries and ranks the stored open items as they stand at a given time."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When

from apps.core.clock import Window
from apps.core.json_types import Moment
from apps.core.models import Preferences
from apps.followups.models import STATIC_RANK, ItemMessage, Loop, OpenItem
from apps.mail.models import Copy

SOON = timedelta(days=2)


@dataclass(kw_only=True)
class SentItem:
    id: int
    thread: str
    message_id: str | None
    to: str
    subject: str
    sent_at: Moment
    text: str
    due: date | None = None


@dataclass
class ClosedItem:
    id: int
    loop: str
    subject: str
    closed_because: str


def items_from(source_ids: list[int] | None) -> QuerySet[OpenItem]:
    """Returns the items that have mail from these sources. None stands for every source."""
    if source_ids is None:
        return OpenItem.objects.all()
    copies = Copy.objects.filter(source__in=source_ids)
    has_lead = Exists(copies.filter(message=OuterRef("lead")))
    has_request = Exists(
        copies.filter(message__item_message__item=OuterRef("pk"), message__item_message__is_request=True)
    )
    return OpenItem.objects.filter(has_lead | has_request)


def open_at(now: datetime, loop: str, items: QuerySet[OpenItem]) -> QuerySet[OpenItem]:
    return items.filter(
        Q(lapses_at=None) | Q(lapses_at__gte=now),
        Q(wakes_at=None) | Q(wakes_at__lte=now),
        closed="",
        loop=loop,
        last_at__lte=now,
    )


def is_older(window: Window) -> Q:
    """Matches the requests that were left untouched for long, and are past any deadline."""
    since = window.until - timedelta(days=Preferences.load().older_after_days)
    is_untouched = Q(shown_at__lte=since) & (Q(wakes_at=None) | Q(wakes_at__lte=since))
    return Q(ages=True) & is_untouched & (Q(last_due=None) | Q(last_due__lt=window.today))


def ranked(items: QuerySet[OpenItem], today: date) -> QuerySet[OpenItem]:
    return items.order_by(
        Case(When(due__lt=today, then=0), default=1),
        "-surfaced",
        Case(When(due__range=(today, today + SOON), then=0), default=1),
        "-flagged",
        "-importance",
        F("due").asc(nulls_last=True),
        "-last_at",
        "-lead",
    )


def first_ranked(items: QuerySet[OpenItem], today: date, count: int) -> list[OpenItem]:
    """Returns the first in rank, and then any other that is surfaced or due ahead."""
    # Each of these is one stretch of an index, while ranking all items would read them all.
    undated = items.filter(due=None, surfaced__in=[False]).order_by(*STATIC_RANK)[:count]
    overdue = ranked(items.filter(due__lt=today), today)[:count]
    always = (items.filter(due=None, surfaced__in=[True]), items.filter(due__gte=today))
    ids = {pk for part in (undated, overdue, *always) for pk in part.values_list("pk", flat=True)}
    found = list(ranked(OpenItem.objects.filter(pk__in=ids), today))
    return found[:count] + [
        each for each in found[count:] if each.surfaced or (each.due or date.min) >= today
    ]


def sent_items(window: Window, loop: str, items: QuerySet[OpenItem]) -> list[SentItem]:
    """Returns what is waited for, oldest first, or what was promised, soonest first."""
    sentence = "request" if loop == Loop.WAITING else "promise"
    fields = ("thread", "message_id", "to", "subject", "sent_at", f"sent_note__{sentence}")
    in_order = open_at(window.until, loop, items).order_by(F("due").asc(nulls_last=True), "last_at", "lead")
    rows = in_order.values_list("lead", "due", *(f"lead__{name}" for name in fields))
    return [
        SentItem(
            id=pk,
            thread=thread,
            message_id=message_id or None,
            to=", ".join(to),
            subject=subject,
            sent_at=sent_at.astimezone(window.zone),
            text=text or "",
            due=due,
        )
        for pk, due, thread, message_id, to, subject, sent_at, text in rows
    ]


def closed_by_themselves(since: datetime, now: datetime, items: QuerySet[OpenItem]) -> list[ClosedItem]:
    """Returns the items that closed without the reader's mark, the latest first.

    A request that expired is listed also where its card stays for another.
    """
    closed = items.filter(closed_at__range=(since, now), closed_by_reader=False)
    rows = list(closed.values_list("closed_at", "lead", "loop", "lead__subject", "closed_because"))
    listed = {row[1] for row in rows}
    expired = ItemMessage.objects.filter(
        Exists(items.filter(pk=OuterRef("item"))), expired_at__range=(since, now)
    )
    for at, pk, subject, because in expired.values_list(
        "expired_at", "message", "message__subject", "closed_because"
    ):
        rows += [] if pk in listed else [(at, pk, Loop.RECEIVED.value, subject, because)]
    return [ClosedItem(*row[1:]) for row in sorted(rows, reverse=True)]
