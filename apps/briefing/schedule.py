"""The meetings and journeys that lie ahead."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from hashlib import sha256

from apps.core.clock import Window
from apps.runs.models import Json
from apps.schedule.appointments import Appointment, Diary, place_of
from apps.schedule.meeting import Meeting, moment_or_day
from apps.schedule.occurrences import is_over, occurrences_ahead, starts_at
from apps.triage.models import Verdict

__all__ = ["build_schedule", "is_ahead", "is_past", "meeting_json", "starts_at"]

USUAL_LENGTH = timedelta(minutes=30)  # of a meeting that names no end


def build_schedule(verdicts: Iterable[Verdict], window: Window) -> list[Json]:
    """What lies ahead, from verdicts in order of arrival. The latest word on a meeting holds."""
    diary = Diary(window)
    for verdict in verdicts:
        if meeting := verdict.found_meeting():
            for news in (meeting, *meeting.others):
                diary.add("meeting", news, verdict.message)
        for number, leg in enumerate(verdict.found_journeys(), 1):
            diary.add("travel", leg, verdict.message, number)
    ahead = [
        (single, appointment) for appointment in diary.appointments for single in appointment.ahead(window)
    ]
    ahead.sort(key=lambda pair: starts_at(pair[0], window))
    clashing = overlapping([single for single, _ in ahead])
    return [entry(*pair, window) | {"overlaps": index in clashing} for index, pair in enumerate(ahead)]


def entry(single: Meeting, appointment: Appointment, window: Window) -> Json:
    place = place_of(single, appointment.meeting) if single.occurrence else ""
    return {
        **meeting_json(single, window, without="cancelled"),
        "kind": appointment.kind,
        "recurring": single.occurrence is not None,
        "key": sha256(f"{appointment.kind} {appointment.name} {place}".encode()).hexdigest()[:20],
        "messages": list(appointment.messages),
    }


def overlapping(meetings: list[Meeting]) -> set[int]:
    """The places, in a list sorted by start, of those that share time. Whole days clash with nothing."""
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


def is_past(meeting: Meeting, window: Window) -> bool:
    if not all(other.cancelled or is_past(other, window) for other in meeting.others):
        return False
    if meeting.is_series:
        return next(occurrences_ahead(meeting, window), None) is None
    return is_over(meeting, window)


def is_ahead(verdict: Verdict, window: Window) -> bool:
    """Whether the message, taken alone, tells of a meeting or journey that is still to come."""
    plans = filter(None, [verdict.found_meeting(), *verdict.found_journeys()])
    return any(not plan.cancelled and not is_past(plan, window) for plan in plans)


def meeting_json(meeting: Meeting, window: Window, without: str = "") -> Json:
    def local(iso: str | None) -> str | None:
        moment = moment_or_day(iso) if iso else None
        return window.iso(moment) if isinstance(moment, datetime) else iso

    shown = {
        "title": meeting.title,
        "start": local(meeting.start),
        "end": local(meeting.end),
        "location": meeting.location,
        "link": meeting.link,
        "rsvp": meeting.rsvp,
        "cancelled": meeting.cancelled,
    }
    return {name: value for name, value in shown.items() if name != without}
