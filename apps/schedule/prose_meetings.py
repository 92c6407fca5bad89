"""Finds a meeting in a message's text, as opposed to its calendar part."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from apps.core.text import one_line
from apps.mail.models import Message
from apps.mail.reading.subjects import without_prefixes
from apps.schedule.calendar_parts import video_link
from apps.schedule.meeting import Meeting
from apps.schedule.prose_lines import ProseLine, ending, is_called_off, lines_of
from apps.schedule.slot_features import (
    AGREEING,
    GATHERING,
    NEW_TIME,
    SOMETHING_ELSE,
    UNABLE,
    features_of,
    may_hold_meeting,
)
from apps.schedule.slots import LIMIT, Slot, slots_of
from apps.text.dates import THROUGH
from apps.text.folding import lowered
from apps.text.lexicon import either, follows, words
from apps.text.linear import Trained
from apps.text.requests import is_request

SLOTS = Trained(__file__, "meeting")
WHOLE_DAY_CHANCE = 0.6  # Too few labelled meetings lack a time for weights to say how sure one is.
OPENING = 2500
PLACE = re.compile(rf"(?im)^{either('meetings.where')} ?: *(\S.*)")
DECLINED = re.compile(rf"{either('meetings.declined')} ?:")
WHOLE_DAY = words("meetings.whole_day")
ASKS_ANSWER = words("meetings.asks_answer")


def from_prose(message: Message, zone: ZoneInfo, sure_from: float) -> Meeting | None:
    if message.is_away_notice or DECLINED.match(lowered(message.subject)) or not may_hold_meeting(message):
        return None
    lines = lines_of(message, zone)
    slots = slots_of(lines, message, zone)
    chances = [SLOTS.chances(features)["meeting"] for features in features_of(slots, lines, message)]
    if chances and max(chances) >= sure_from:
        return at_slot(slots[chances.index(max(chances))], message, lines)
    is_whole_day = (
        sure_from < WHOLE_DAY_CHANCE and not message.is_bulk and not any(line.clocks for line in lines)
    )
    return on_whole_day(message, lines) if is_whole_day else None


def at_slot(slot: Slot, message: Message, lines: list[ProseLine]) -> Meeting:
    line, start = lines[slot.index], slot.start
    meeting = meeting_at(message, line, start.isoformat())
    meeting.end = ending(start, slot.time.until.readings[0]).isoformat() if slot.time.until else None
    meeting.cancelled = is_cancellation(slot, lines)
    asks = any(ASKS_ANSWER.search(other.text) and is_request(other.written) for other in lines[:15])
    following = [other.written for other in lines[slot.index + 1 :][:1] if AGREEING.search(other.text)]
    invites = not message.is_bulk and any(map(is_request, [line.written, *following]))
    meeting.rsvp = not meeting.cancelled and not line.is_forwarded and (asks or invites)
    meeting.moved = slot.time.is_new or any(NEW_TIME.search(each.text) for each in (lines[0], line))
    if slot.time.is_moved:
        day = slot.time.old_day.readings[0] if slot.time.old_day else start.date()
        clock = slot.time.old_clock
        meeting.moved_from = (
            datetime.combine(day, clock.readings[0], start.tzinfo) if clock else day
        ).isoformat()
    return meeting


def on_whole_day(message: Message, lines: list[ProseLine]) -> Meeting | None:
    """Finds an event that fills its days, or the cancellation of whatever was planned for a day."""
    for line in [*lines[1:12], lines[0]]:
        cancelled = is_called_off(line)
        if (
            line.is_forwarded
            or not (cancelled or WHOLE_DAY.search(line.text))
            or not GATHERING.search(line.text)
        ):
            continue
        if SOMETHING_ELSE.search(line.text) or UNABLE.search(line.text):
            continue
        days = [day for day in line.days if not follows(LIMIT, line.text, day.start)]
        if days and days[0].readings[0] >= line.sent:
            meeting = meeting_at(message, line, days[0].readings[0].isoformat())
            if len(days) > 1 and re.fullmatch(
                rf"{THROUGH}| {either('times.and')} ", line.text[days[0].end : days[1].start]
            ):
                meeting.end = max(days[0].readings[0], days[1].readings[0]).isoformat()
            meeting.cancelled, meeting.rsvp = cancelled, not cancelled and is_request(line.written)
            return meeting
    return None


def is_cancellation(slot: Slot, lines: list[ProseLine]) -> bool:
    line = lines[slot.index]
    if slot.time.is_moved or NEW_TIME.search(line.text):
        return False
    called_off = [other for other in lines[1:8] if is_called_off(other)]
    # One time may be called off and another offered.
    is_offer = AGREEING.search(line.text) or any(other.clocks or other.days for other in called_off)
    return is_called_off(line) or (bool(called_off or is_called_off(lines[0])) and not is_offer)


def meeting_at(message: Message, line: ProseLine, start: str) -> Meeting:
    place = PLACE.search(message.text[:OPENING])
    return Meeting(
        title=one_line(without_prefixes(message.subject), 200) or one_line(line.written, 80),
        start=start,
        evidence=one_line(line.written, 240),
        location=one_line(place[1], 200) if place else None,
        link=video_link(message.links),
    )
