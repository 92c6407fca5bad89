from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from apps.core.clock import Window, midnight
from apps.runs.models import Json
from apps.triage.meeting import Meeting, moment_or_day
from apps.triage.models import Verdict


@dataclass
class Appointment:
    meeting: Meeting
    messages: list[int]


def build_schedule(verdicts: Iterable[Verdict], window: Window) -> list[Json]:
    """What lies ahead, from verdicts in order of arrival. The latest word on a meeting holds."""
    appointments: list[Appointment] = []
    known_as: dict[object, Appointment] = {}
    for verdict in verdicts:
        if not (meeting := verdict.found_meeting()):
            continue
        message = verdict.message
        names: list[object] = [("uid", meeting.uid)] if meeting.uid else []
        names += [("thread", message.thread), (message.sender_email, moment_or_day(meeting.start))]
        candidates = (known_as[name] for name in names if name in known_as)
        appointment = next((known for known in candidates if may_be_one(known.meeting, meeting)), None)
        if appointment:
            appointment.meeting = meeting
            appointment.messages.append(message.pk)
        else:
            appointments.append(appointment := Appointment(meeting, [message.pk]))
        known_as.update(dict.fromkeys(names, appointment))
    ahead = [a for a in appointments if not a.meeting.cancelled and not is_past(a.meeting, window)]
    ahead.sort(key=lambda appointment: starts_at(appointment.meeting, window))
    return [{**meeting_json(a.meeting, window, without="cancelled"), "messages": a.messages} for a in ahead]


def may_be_one(first: Meeting, second: Meeting) -> bool:
    return not first.uid or not second.uid or first.uid == second.uid


def is_past(meeting: Meeting, window: Window) -> bool:
    last = moment_or_day(meeting.end or meeting.start)
    return last < window.until if isinstance(last, datetime) else last < window.today


def starts_at(meeting: Meeting, window: Window) -> datetime:
    start = moment_or_day(meeting.start)
    return start if isinstance(start, datetime) else midnight(start, window.zone)


def meeting_json(meeting: Meeting, window: Window, without: str = "") -> Json:
    def local(iso: str | None) -> str | None:
        moment = moment_or_day(iso) if iso else None
        return window.iso(moment) if isinstance(moment, datetime) else iso

    return {
        **meeting.model_dump(exclude={"uid", without}),
        "start": local(meeting.start),
        "end": local(meeting.end),
    }
