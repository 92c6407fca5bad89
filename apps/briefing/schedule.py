from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from apps.core.clock import Window, midnight
from apps.mail.models import Message
from apps.runs.models import Json
from apps.triage.facts import Meeting, moment_or_day
from apps.triage.models import Verdict


@dataclass
class Appointment:
    meeting: Meeting
    latest: Message
    messages: list[int]

    def is_updated_by(self, meeting: Meeting, message: Message) -> bool:
        if self.meeting.uid and meeting.uid:
            return self.meeting.uid == meeting.uid
        same_time = moment_or_day(self.meeting.start) == moment_or_day(meeting.start)
        same_sender = self.latest.sender_domain == message.sender_domain
        return self.latest.thread == message.thread or (same_time and same_sender)


def build_schedule(verdicts: Iterable[Verdict], window: Window) -> list[Json]:
    """What lies ahead, from verdicts in order of arrival. The latest word on a meeting holds."""
    appointments: list[Appointment] = []
    for verdict in verdicts:
        if not (meeting := verdict.found_meeting()):
            continue
        message = verdict.message
        if known := next((a for a in appointments if a.is_updated_by(meeting, message)), None):
            known.meeting, known.latest, known.messages = meeting, message, [*known.messages, message.pk]
        else:
            appointments.append(Appointment(meeting, message, [message.pk]))
    ahead = [a for a in appointments if not a.meeting.cancelled and not is_past(a.meeting, window)]
    ahead.sort(key=lambda appointment: starts_at(appointment.meeting, window))
    return [{**meeting_json(a.meeting, window, without="cancelled"), "messages": a.messages} for a in ahead]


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
