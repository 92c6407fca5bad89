"""Finds a message's meeting, in its calendar part or else in its prose."""

from zoneinfo import ZoneInfo

from apps.mail.models import Message
from apps.schedule.calendar_parts import events_of
from apps.schedule.journeys import find_journeys, is_leg
from apps.schedule.meeting import Meeting
from apps.schedule.prose_meetings import from_prose

SURE_FROM = 0.4


def find_meeting(message: Message, zone: ZoneInfo, sure_from: float = SURE_FROM) -> Meeting | None:
    if meeting := from_calendar(message, zone):
        return meeting
    meeting = from_prose(message, zone, sure_from)
    return None if meeting and find_journeys(message, zone) else meeting


def from_calendar(message: Message, zone: ZoneInfo) -> Meeting | None:
    events = [event for event in events_of(message, zone) if not is_leg(event)]
    if not events:
        return None
    events[0].others = [event for event in events[1:] if event.uid]
    return events[0]
