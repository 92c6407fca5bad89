"""Joins the mentions of meetings and journeys into events, and stores those."""

from collections.abc import Iterable
from functools import partial
from zoneinfo import ZoneInfo

from apps.joins.keys import Index, connected_messages
from apps.joins.rows import Joined, save_rows
from apps.joins.scope import Scope
from apps.schedule.event_updates import version
from apps.schedule.matching import EventBuilder, EventInMessage, best_match
from apps.schedule.meeting import Meeting, moment_or_day
from apps.schedule.models import Event, EventMention, EventMessage, Kind
from apps.schedule.occurrences import ends_at, starts_at

Outcome = EventMessage.Outcome
FIRST_LEG = 1000  # An event's position tells a message's legs from its meetings.


def reconcile_events(message_ids: set[int], scope: Scope) -> set[int]:
    """Rebuilds the affected events, and returns the ids of the messages whose events changed."""
    reached, reports = connected_messages("event", message_ids, partial(load_reports, scope))
    reports.sort(key=lambda each: (each.message.received_at, each.message_id, each.kind, each.position))
    return save_rows(Event, reached, (as_row(draft, scope.zone) for draft in join_events(reports)))


def load_reports(scope: Scope, message_ids: list[int]) -> list[EventInMessage]:
    mentions = list(EventMention.objects.filter(message__in=message_ids, holds=True))
    messages = scope.received({mention.message_id for mention in mentions}).in_bulk()
    return [
        EventInMessage(messages[each.message_id], each.kind, each.position, each.as_meeting(), scope.zone)
        for each in mentions
        if each.message_id in messages
    ]


def join_events(reports: Iterable[EventInMessage]) -> list[EventBuilder]:
    """Groups the reports into draft events.

    The reports must be in order of arrival. The latest word on a meeting holds.
    """
    drafts: list[EventBuilder] = []
    index: Index[EventBuilder] = Index()
    for report in reports:
        if not (draft := best_match(index.candidates(report.keys), report)):
            drafts.append(draft := EventBuilder())
        if report.plan.uid:
            draft.appointment.apply_calendar(report.plan)
        else:
            draft.appointment.apply_prose(report.plan, report.zone, is_journey=report.kind == Kind.TRAVEL)
        draft.reports.append(report)
        index.add(report.keys, draft)
    return drafts


def as_row(draft: EventBuilder, zone: ZoneInfo) -> Joined:
    first, changes = draft.reports[0], list(draft.appointment.changes.values())
    is_leg = first.kind == Kind.TRAVEL
    plans = [draft.plan, *(change for change in changes if not change.cancelled)]
    ends = [ends_at(plan, zone) for plan in plans]
    event = Event(
        **Event.columns_for(draft.plan),
        first_message_id=first.message_id,
        position=first.position + FIRST_LEG * is_leg,
        kind=first.kind,
        name=first.plan.uid or f"{first.message.identity}/{first.position + 1 if is_leg else 0}",
        changes=[change.model_dump(mode="json", exclude_defaults=True) for change in changes],
        last_at=draft.reports[-1].message.received_at,
        ends_at=max(filter(None, ends)) if all(ends) else None,
    )
    is_off = bool(draft.appointment.meeting and draft.appointment.meeting.cancelled)
    members: dict[int, EventMessage] = {}
    for at, report in enumerate(draft.reports):
        place = report.plan.occurrence and moment_or_day(report.plan.occurrence)
        plan = draft.appointment.changes.get(place, draft.plan)
        member = EventMessage(
            message_id=report.message_id,
            rsvp=report.plan.rsvp,
            outcome=outcome_for(report, plan, draft.reports[at + 1 :], is_off=is_off),
            ends_at=ends_at(plan, zone) if place else event.ends_at,
        )
        members.setdefault(report.message_id, member)
    return event, list(members.values())


def outcome_for(report: EventInMessage, plan: Meeting, later: list[EventInMessage], *, is_off: bool) -> str:
    """Compares what a message said with the plan as it stands."""
    said = report.plan
    if plan.cancelled or is_off:
        return "" if said.cancelled else Outcome.CANCELLED
    # An update of the same sequence changes no time, so it replaces the request only if it repeats that.
    if said.uid and version(plan) > version(said) and (plan.sequence > said.sequence or plan.rsvp):
        return Outcome.UPDATED
    is_moved = any(each.plan.moved or each.plan.moved_from for each in later)
    has_other_time = not plan.is_series and starts_at(plan, report.zone) != starts_at(said, report.zone)
    return Outcome.MOVED if is_moved and has_other_time else ""
