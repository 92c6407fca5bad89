"""Queries the upcoming meetings and journeys, with overlaps marked, and the recent deliveries."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from hashlib import sha256
from typing import Any

from django.db.models import Q, QuerySet

from apps.core.clock import Window
from apps.schedule.event_updates import Appointment, place_of
from apps.schedule.meeting import Meeting, moment_or_day
from apps.schedule.models import Delivery, DeliveryMessage, Event, EventMessage
from apps.schedule.occurrences import starts_at

USUAL_LENGTH = timedelta(minutes=30)  # A meeting that names no end is taken to last this long.


@dataclass(kw_only=True)
class Occasion:
    """Holds a meeting for display. Times are ISO 8601 in the reader's zone, or bare dates for whole days."""

    title: str
    start: str
    end: str | None = None
    location: str | None = None
    link: str | None = None
    rsvp: bool = False


@dataclass(kw_only=True)
class ScheduleEntry(Occasion):
    kind: str
    recurring: bool = False
    key: str
    messages: list[int]
    overlaps: bool = False


@dataclass
class ListedDelivery:
    title: str
    carrier: str | None
    tracking: str | None
    status: str
    expected: date | None
    messages: list[int]


def occasion_fields(meeting: Meeting, window: Window) -> dict[str, Any]:
    def local(iso: str | None) -> str | None:
        moment = moment_or_day(iso) if iso else None
        return window.iso(moment) if isinstance(moment, datetime) else iso

    same = {name: getattr(meeting, name) for name in ("title", "location", "link", "rsvp")}
    return same | {"start": local(meeting.start), "end": local(meeting.end)}


def events_ahead(now: datetime) -> QuerySet[Event]:
    return Event.objects.filter(Q(ends_at=None) | Q(ends_at__gte=now))


def schedule(window: Window, events: QuerySet[Event]) -> list[ScheduleEntry]:
    """Returns the meetings and journeys that these events have ahead, by start."""
    messages = messages_by_row(EventMessage.objects.filter(event__in=events), "event")
    ahead = []
    for event in events:
        plan = event.as_meeting()
        changes: dict[object, Meeting] = dict(enumerate(Meeting(**change) for change in event.changes))
        appointment = Appointment(None if plan.occurrence and changes else plan, changes)
        ahead += [(single, appointment, event) for single in appointment.ahead(window)]
    ahead.sort(key=lambda each: (starts_at(each[0], window.zone), each[2].first_message_id, each[2].position))
    clashing = overlapping([single for single, _, _ in ahead])
    return [
        ScheduleEntry(
            **occasion_fields(single, window),
            kind=event.kind,
            recurring=single.occurrence is not None,
            key=calendar_key(event, place_of(single, appointment.meeting) if single.occurrence else None),
            messages=list(messages[event.pk]),
            overlaps=index in clashing,
        )
        for index, (single, appointment, event) in enumerate(ahead)
    ]


def calendar_key(event: Event, place: date | None) -> str:
    """Returns the key by which calendar programs know an entry, so its recipe cannot change."""
    return sha256(f"{event.kind} {event.name} {place or ''}".encode()).hexdigest()[:20]


def overlapping(meetings: list[Meeting]) -> set[int]:
    """Returns the indexes of the meetings that overlap, in a list sorted by start.

    Whole days clash with nothing.
    """
    clashing: set[int] = set()
    longest: tuple[datetime, int] | None = None
    for index, meeting in enumerate(meetings):
        start = moment_or_day(meeting.start)
        if not isinstance(start, datetime):
            continue
        end = datetime.fromisoformat(meeting.end) if meeting.end else start + USUAL_LENGTH
        if longest and start < longest[0]:
            clashing |= {index, longest[1]}
        if not longest or end > longest[0]:
            longest = end, index
    return clashing


def deliveries(window: Window) -> list[ListedDelivery]:
    """Returns the deliveries with a notice in the window, the latest first."""
    rows = Delivery.objects.filter(last_at__gte=window.since)
    messages = messages_by_row(DeliveryMessage.objects.filter(delivery__in=rows), "delivery")
    return [
        ListedDelivery(
            title=f"Parcel from {row.shipper}" if row.shipper else f"{row.carrier or 'A'} parcel",
            carrier=row.carrier or None,
            tracking=row.tracking or None,
            status=row.status,
            expected=row.expected,
            messages=messages[row.pk],
        )
        for row in rows.order_by("-last_at", "first_message")
    ]


def messages_by_row(members: QuerySet[Any], row: str) -> dict[int, list[int]]:
    messages = defaultdict(list)
    for pk, message_id in members.order_by("message__received_at", "message").values_list(row, "message"):
        messages[pk].append(message_id)
    return messages
