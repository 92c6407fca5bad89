"""Finds the meeting that a message speaks of in its own words."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, tzinfo
from email.utils import parsedate_to_datetime
from zoneinfo import ZoneInfo

from apps.core.text import one_line
from apps.mail.models import Message
from apps.triage.builtin import meeting_cues as cue
from apps.triage.builtin.calendar_parts import video_link
from apps.triage.builtin.dates import Day
from apps.triage.builtin.requests import is_request
from apps.triage.builtin.slots import Line, day_nearby, ending, lines_of, sharpened
from apps.triage.builtin.times import Clock, find_zone
from apps.triage.builtin.wording import follows, lowered
from apps.triage.meeting import Meeting

OPENING = 2500  # a meeting is named early
MOST_TIMED_LINES = 12
REPLY_PREFIX = re.compile(r"(?i)^(?:(?:re|fwd?|aw|wg|rv|tr|res|enc) ?: ?)+")
PLACE = re.compile(
    r"(?im)^(?:where|location|place|venue|address|lugar|dónde|ort|wo|lieu|où|local|onde) ?: *(\S.*)"
)
THROUGH = re.compile(r" ?(?:-|to|through|until|and|al|bis(?: zum)?|au|a) ?")
WRITERS_TIME = re.compile(
    r"\b(?:(?:my|our) time|(?:meiner|unserer) zeit|(?:mi|nuestra) hora|hora de aquí|chez (?:moi|nous)"
    r"|(?:meu|nosso) horário)"
)
SOON = re.compile(r"see you|meet (?:me|you|at)|can we|could we|are you free|nos vemos|sehen uns|on se voit")


@dataclass
class Slot:
    """A day and a time that may be the meeting's."""

    index: int
    day: Day | None
    clock: Clock
    until: Clock | None = None
    old_day: Day | None = None
    old_clock: Clock | None = None

    @property
    def is_moved(self) -> bool:
        return bool(self.old_day or self.old_clock)


def from_prose(message: Message, zone: ZoneInfo) -> Meeting | None:
    text = message.text[: OPENING * 2]
    opening = lowered(f"{message.subject}\n{text[:OPENING]}")
    if not may_hold_meeting(message, opening):
        return None
    sent = message.sent_at.astimezone(zone)
    lines = lines_of(message.subject, text, sent.date())
    timed = [index for index, line in enumerate(lines) if line.clocks][:MOST_TIMED_LINES]
    ranked = [(weight(slot, lines, opening), slot) for index in timed for slot in slots_in(lines, index)]
    for strength, slot in sorted(ranked, key=lambda pair: (-pair[0], pair[1].index == 0)):
        if strength > 0 and (meeting := at_slot(slot, message, lines, sent, zone)):
            return meeting
    return None if timed else on_whole_day(message, lines, opening)


def may_hold_meeting(message: Message, opening: str) -> bool:
    subject = lowered(message.subject[:300])
    if message.is_auto_reply or cue.DECLINED.match(subject):
        return False
    if cue.RECORD.search(subject) and not re.search(r"\b(?:next|próxima|nächste|prochaine)", opening):
        return False
    if cue.RESERVATION.search(subject) and cue.LODGING.search(opening):
        return False
    if message.is_bulk and not cue.OWN_APPOINTMENT.search(opening, 0, 700):
        is_group = cue.ASSEMBLY.search(subject) if "list-id" in message.headers else "meet" in subject
        return bool(is_group) and not cue.PROMOTION.search(opening)
    if cue.SOMETHING_ELSE.search(subject) and not cue.GATHERING.search(subject) and not message.references:
        return bool(
            cue.OWN_APPOINTMENT.search(opening)
            or cue.AGREEING.search(opening)
            or cue.ASSEMBLY.search(opening)
        )
    return not cue.PROMOTION.search(opening) or bool(
        cue.OWN_APPOINTMENT.search(subject) and "web" not in subject
    )


def slots_in(lines: list[Line], index: int) -> Iterator[Slot]:
    line = lines[index]
    old_days = [day for day in line.days if follows(cue.FORMERLY, line.text, day.start)]
    old_clocks = [
        clock
        for clock in line.clocks
        if follows(cue.FORMERLY, line.text, clock.start)
        or any(0 <= clock.start - day.end <= len(" a las ") for day in old_days)
    ]
    days = [day for day in line.days if day not in old_days]
    clocks = [clock for clock in line.clocks if clock not in old_clocks]
    if cue.MOVED.search(line.text) and (moved := moved_slot(lines, index, days, clocks)):
        moved.old_day = moved.old_day or next(iter(old_days), None)
        moved.old_clock = next(iter(old_clocks), moved.old_clock)
        yield moved
        return
    for clock in clocks[:4]:
        if not clock.ends_range and not follows(cue.LIMIT, line.text, clock.start):
            day = line.day_for(clock, days)
            if not (day and day.start < clock.start and follows(cue.LIMIT, line.text, day.start)):
                old_day, old_clock = next(iter(old_days), None), next(iter(old_clocks), None)
                yield Slot(
                    index, day or day_nearby(lines, index), clock, line.range_end(clock), old_day, old_clock
                )


def moved_slot(lines: list[Line], index: int, days: list[Day], clocks: list[Clock]) -> Slot | None:
    """Reads "moved from X to Y". What Y leaves unsaid stays as it was."""
    line = lines[index]
    new_days = [day.start for day in days if follows(cue.TOWARDS, line.text, day.start)]
    new_clocks = [clock.start for clock in clocks if follows(cue.TOWARDS, line.text, clock.start)]
    if not clocks or not (new_days or new_clocks):
        return None
    turn = new_days[-1] if new_days else new_clocks[-1]
    old_day = next((day for day in days if day.start < turn), None)
    old_clock = next((clock for clock in clocks if clock.start < turn), None)
    day = next((day for day in days if day.start >= turn), old_day) or day_nearby(lines, index)
    clock = next((clock for clock in clocks if clock.start >= turn), clocks[0])
    return Slot(index, day, clock, line.range_end(clock), old_day, old_clock)


def weight(slot: Slot, lines: list[Line], opening: str) -> int:
    """How surely the slot is a meeting's; zero if it is not."""
    text = lines[slot.index].text
    clause = re.split(r"[;:] |,? (?:but|so|pero|aber|mais|mas) ", text[: slot.clock.start])[-1]
    clause += re.split(r"[;,] | (?:and|but|so|pero|aber|mais|mas) ", text[slot.clock.start :])[0]
    is_named = bool(cue.GATHERING.search(text))
    if cue.SOMETHING_ELSE.search(clause) and not (
        cue.ASSEMBLY.search(clause) or cue.OWN_APPOINTMENT.search(clause)
    ):
        return 0
    if cue.LOOKING_BACK.search(clause) or (cue.UNABLE.search(clause) and not cue.CANCELLED.search(opening)):
        return 0
    if is_named or cue.AGREEING.search(text):
        strength = 3
    elif cue.OWN_APPOINTMENT.search(opening) or cue.GATHERING.search(lines[0].text):
        strength = 3 if cue.WHEN.search(text) else 2
    else:
        around = " ".join(line.text for line in lines[max(0, slot.index - 2) : slot.index + 3])
        strength = int(bool(cue.GATHERING.search(around) or cue.AGREEING.search(around)))
    if not strength:
        # Most hours that somebody fixes on a coming day are for being somewhere.
        is_fixed = (
            slot.day in lines[slot.index].days and slot.day.readings[0] > lines[0].sent if slot.day else False
        )
        is_open = not slot.until and follows(cue.OPEN_ENDED, text, slot.clock.start)
        return int(is_fixed and not is_open and not cue.UNATTENDED.search(text))
    is_new = slot.is_moved or cue.MOVED.search(text) or cue.NEW_TIME.search(text)
    return strength + bool(lines[slot.index].days) + 3 * bool(is_new) - 2 * is_called_off(lines[slot.index])


def at_slot(
    slot: Slot, message: Message, lines: list[Line], sent: datetime, zone: ZoneInfo
) -> Meeting | None:
    line = lines[slot.index]
    if not slot.day and not SOON.search(line.text):
        return None
    day = sharpened(slot.day, lines).readings[0] if slot.day else sent.date()
    beside = line.written[slot.clock.start : (slot.until or slot.clock).end + 48]
    start = datetime.combine(day, slot.clock.readings[0], stated_zone(beside, message) or zone)
    if start <= sent:
        return None
    meeting = described(message, line, start.isoformat())
    meeting.end = ending(start, slot.until.readings[0]).isoformat() if slot.until else None
    meeting.cancelled = is_cancellation(slot, lines)
    asks = any(cue.ASKS_ANSWER.search(other.text) and is_request(other.written) for other in lines[:15])
    following = [other.written for other in lines[slot.index + 1 :][:1] if cue.AGREEING.search(other.text)]
    invites = not message.is_bulk and any(map(is_request, [line.written, *following]))
    meeting.rsvp = not meeting.cancelled and (asks or invites)
    if slot.is_moved:
        old_day = slot.old_day.readings[0] if slot.old_day else day
        old = (
            datetime.combine(old_day, slot.old_clock.readings[0], start.tzinfo) if slot.old_clock else old_day
        )
        meeting.moved_from = old.isoformat()
    return meeting


def stated_zone(beside: str, message: Message) -> tzinfo | None:
    if WRITERS_TIME.search(lowered(beside)):
        with suppress(ValueError):
            return parsedate_to_datetime(message.headers.get("date", "")).tzinfo
    return find_zone(beside)


def on_whole_day(message: Message, lines: list[Line], opening: str) -> Meeting | None:
    """An event that fills its days, or the cancellation of whatever was planned for a day."""
    if not cue.WHOLE_DAY.search(opening) and not cue.CANCELLED.search(opening):
        return None
    for line in [*lines[1:12], lines[0]]:
        cancelled = is_called_off(line)
        if not (cancelled or cue.WHOLE_DAY.search(line.text)) or not cue.GATHERING.search(line.text):
            continue
        if cue.SOMETHING_ELSE.search(line.text) or cue.UNABLE.search(line.text):
            continue
        days = [day for day in line.days if not follows(cue.LIMIT, line.text, day.start)]
        if days and days[0].readings[0] >= line.sent:
            meeting = described(message, line, days[0].readings[0].isoformat())
            if len(days) > 1 and THROUGH.fullmatch(line.text, days[0].end, days[1].start):
                meeting.end = max(days[0].readings[0], days[1].readings[0]).isoformat()
            meeting.cancelled, meeting.rsvp = cancelled, not cancelled and is_request(line.written)
            return meeting
    return None


def is_cancellation(slot: Slot, lines: list[Line]) -> bool:
    line = lines[slot.index]
    if slot.is_moved or cue.NEW_TIME.search(line.text):
        return False
    called_off = [other for other in lines[1:8] if is_called_off(other)]
    # One time may be called off and another offered.
    is_offer = cue.AGREEING.search(line.text) or any(other.clocks or other.days for other in called_off)
    return is_called_off(line) or (bool(called_off or is_called_off(lines[0])) and not is_offer)


def is_called_off(line: Line) -> bool:
    found = cue.CANCELLED.search(line.text)
    return found is not None and not cue.CONDITION.search(line.text, 0, found.start())


def described(message: Message, line: Line, start: str) -> Meeting:
    place = PLACE.search(message.text[:OPENING])
    return Meeting(
        title=one_line(REPLY_PREFIX.sub("", message.subject), 200) or one_line(line.written, 80),
        start=start,
        location=one_line(place[1], 200) if place else None,
        link=video_link(message.links),
    )
