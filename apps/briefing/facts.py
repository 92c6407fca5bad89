"""Queries the database for all of a briefing's contents except its narration."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from apps.briefing.messages import listed_messages
from apps.briefing.types import ListedMessage
from apps.core.chunks import chunks
from apps.core.clock import Window
from apps.followups import queries as followups
from apps.followups.models import ItemMessage, Loop, Mark, OpenItem
from apps.followups.queries import ClosedItem, SentItem
from apps.mail.models import Copy, Message, covered_by
from apps.money.queries import RunningSubscription, ledger, subscriptions
from apps.money.sums import Line
from apps.schedule import queries as schedule
from apps.schedule.queries import ListedDelivery, ScheduleEntry


class CardLimits(NamedTuple):
    """Says how many action cards to load at least. Those that are surfaced or due ahead are loaded too."""

    current: int
    older: int = 0


@dataclass(frozen=True)
class Actions:
    current: list[OpenItem]
    older: list[OpenItem]
    unloaded_current: int = 0
    unloaded_older: int = 0


@dataclass(frozen=True)
class BriefingFacts:
    window: Window
    messages: list[ListedMessage]  # The newest is first.
    caught_up: list[ListedMessage]  # These are from before the window, and were first read lately.
    actions: Actions
    ledger: list[Line]
    subscriptions: list[RunningSubscription]
    schedule: list[ScheduleEntry]
    deliveries: list[ListedDelivery]
    waiting: list[SentItem]
    promised: list[SentItem]
    closed: list[ClosedItem]
    read_up_to: int
    pressing: int


def gather(
    window: Window,
    closed_since: datetime,
    source_ids: list[int] | None = None,
    limits: CardLimits | None = None,
    read_up_to: int = 0,
) -> BriefingFacts:
    """Returns the facts for a briefing of the window.

    With `source_ids` None it covers every source, and with `limits` None it loads every action.
    """
    copies = Copy.objects.all() if source_ids is None else Copy.objects.filter(source__in=source_ids)
    items, events = followups.items_from(source_ids), schedule.events_ahead(window.until)
    if source_ids is not None:
        events = events.filter(Exists(copies.filter(message__eventmessages__event=OuterRef("pk"))))
    actions = open_actions(items, window, limits)
    lines, ahead = ledger(window.day_of(window.since), window.today), schedule.schedule(window, events)

    messages = listed_messages(Message.objects.filter(covered_by(window)), window, copies)
    caught_up = [message for message in messages if message.received_at < window.since]
    requests, held = requests_of([*actions.current, *actions.older]), held_by_marks(window.until)
    still_matter = {pk for line in lines for pk in (line.messages if line.is_owed else line.messages[-1:])}
    still_matter.update(pk for entry in ahead for pk in entry.messages)
    for ids in chunks((requests | held | still_matter) - {message.id for message in messages}, 5000):
        earlier = listed_messages(Message.objects.filter(pk__in=ids), window, copies)
        messages += (
            m for m in earlier if m.id in still_matter or m.is_open("action") or m.closed == "snoozed"
        )
    messages.sort(key=lambda message: (message.received_at.timestamp(), message.id), reverse=True)

    # A payment in the window may settle a bill from before it, which is no longer listed.
    listed, deliveries = {message.id for message in messages}, schedule.deliveries(window)
    rows: list[Line | ScheduleEntry | ListedDelivery] = [*lines, *ahead, *deliveries]
    for row in rows:
        row.messages = [pk for pk in row.messages if pk in listed]
    return BriefingFacts(
        window=window,
        messages=messages,
        caught_up=caught_up,
        actions=actions,
        ledger=[line for line in lines if line.messages],
        subscriptions=subscriptions(window.today, {pk for line in lines for pk in line.messages}),
        schedule=[entry for entry in ahead if entry.messages],
        deliveries=[delivery for delivery in deliveries if delivery.messages],
        waiting=followups.sent_items(window, Loop.WAITING, items),
        promised=followups.sent_items(window, Loop.PROMISED, items),
        read_up_to=read_up_to,
        pressing=count_pressing(items, window, [m for m in messages if 0 < read_up_to < m.id]),
        closed=followups.closed_by_themselves(closed_since, window.until, items),
    )


def open_actions(items: QuerySet[OpenItem], window: Window, limits: CardLimits | None) -> Actions:
    opened, is_older = followups.open_at(window.until, Loop.RECEIVED, items), followups.is_older(window)
    current, older, today = opened.filter(~is_older), opened.filter(is_older), window.today
    if not limits:
        return Actions(list(followups.ranked(current, today)), list(followups.ranked(older, today)))
    counts = opened.aggregate(all=Count("pk"), older=Count("pk", filter=is_older))
    first = followups.first_ranked(current, today, limits.current)
    first_older = list(followups.ranked(older, today)[: limits.older])
    unloaded = counts["all"] - counts["older"] - len(first), counts["older"] - len(first_older)
    return Actions(first, first_older, *(max(count, 0) for count in unloaded))


def count_pressing(items: QuerySet[OpenItem], window: Window, new: list[ListedMessage]) -> int:
    """Counts the action cards that are due by tomorrow or hold a new request."""
    current = followups.open_at(window.until, Loop.RECEIVED, items).exclude(followups.is_older(window))
    is_due = Q(due__lte=window.today + timedelta(days=1))
    asking = {message.item for message in new if message.item and message.is_open("action")}
    also_due = sum(OpenItem.objects.filter(is_due, pk__in=ids).count() for ids in chunks(asking))
    return current.filter(is_due).count() + len(asking) - also_due


def requests_of(items: list[OpenItem]) -> set[int]:
    members = ItemMessage.objects.filter(is_request=True, closed="")
    found = (
        members.filter(item__in=ids).values_list("message", flat=True) for ids in chunks(i.pk for i in items)
    )
    return set[int]().union(*found)


def held_by_marks(now: datetime) -> set[int]:
    snoozed = Mark.objects.filter(state=Mark.State.SNOOZED, loop=Loop.RECEIVED, until__gt=now)
    return set(snoozed.values_list("message", flat=True))
