"""Lists the future times that a message's text names, each a candidate (slot) for a meeting's start."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, tzinfo
from email.utils import parsedate_to_datetime
from zoneinfo import ZoneInfo

from apps.mail.models import Message
from apps.schedule.prose_lines import ProseLine, day_nearby, resolve_weekday
from apps.text.dates import Day
from apps.text.folding import lowered
from apps.text.lexicon import follows, lead_in, words
from apps.text.times import Clock, find_zone

MOST_TIMED_LINES, MOST_TIMES_A_LINE = 12, 4
MOVED = words("meetings.moved")
WRITERS_TIME = words("times.writers_time")
LIMIT = lead_in("meetings.limit")
TOWARDS = lead_in("meetings.towards")
FORMERLY = lead_in("meetings.formerly")


@dataclass
class StatedTime:
    day: Day | None
    clock: Clock
    until: Clock | None = None
    old_day: Day | None = None
    old_clock: Clock | None = None
    is_new: bool = False  # Something is moved to it.

    @property
    def is_moved(self) -> bool:
        return bool(self.old_day or self.old_clock)


@dataclass(frozen=True)
class Slot:
    index: int  # This is its line's position.
    time: StatedTime
    start: datetime


def slots_of(lines: list[ProseLine], message: Message, zone: ZoneInfo) -> list[Slot]:
    slots = []
    for index in [index for index, line in enumerate(lines) if line.clocks][:MOST_TIMED_LINES]:
        line = lines[index]
        for time in times_in(lines, index):
            day = resolve_weekday(time.day, lines).readings[0] if time.day else line.sent
            beside = line.written[time.clock.start : (time.until or time.clock).end + 48]
            start = datetime.combine(day, time.clock.readings[0], stated_zone(beside, message) or zone)
            if start > message.sent_at:
                slots.append(Slot(index, time, start))
    return slots


def times_in(lines: list[ProseLine], index: int) -> Iterator[StatedTime]:
    line = lines[index]
    old_days = [day for day in line.days if follows(FORMERLY, line.text, day.start)]
    old_clocks = [
        clock
        for clock in line.clocks
        if follows(FORMERLY, line.text, clock.start)
        or any(0 <= clock.start - day.end <= len(" a las ") for day in old_days)
    ]
    days = [day for day in line.days if day not in old_days]
    clocks = [clock for clock in line.clocks if clock not in old_clocks]
    old_day, old_clock = next(iter(old_days), None), next(iter(old_clocks), None)
    if MOVED.search(line.text) and (moved := moved_time(lines, index, days, clocks)):
        moved.old_day, moved.old_clock = moved.old_day or old_day, old_clock or moved.old_clock
        yield moved
        return
    for clock in clocks[:MOST_TIMES_A_LINE]:
        if not clock.ends_range:
            day = line.day_for(clock, days) or day_nearby(lines, index)
            yield StatedTime(day, clock, line.range_end(clock), old_day, old_clock)


def moved_time(lines: list[ProseLine], index: int, days: list[Day], clocks: list[Clock]) -> StatedTime | None:
    """Reads "moved from X to Y". What Y leaves unsaid stays as it was."""
    line = lines[index]
    new_days = [day.start for day in days if follows(TOWARDS, line.text, day.start)]
    new_clocks = [clock.start for clock in clocks if follows(TOWARDS, line.text, clock.start)]
    if not clocks or not (new_days or new_clocks):
        return None
    turn = new_days[-1] if new_days else new_clocks[-1]
    old_day = next((day for day in days if day.start < turn), None)
    old_clock = next((clock for clock in clocks if clock.start < turn), None)
    day = next((day for day in days if day.start >= turn), old_day) or day_nearby(lines, index)
    clock = next((clock for clock in clocks if clock.start >= turn), clocks[0])
    return StatedTime(day, clock, line.range_end(clock), old_day, old_clock, is_new=True)


def stated_zone(beside: str, message: Message) -> tzinfo | None:
    if WRITERS_TIME.search(lowered(beside)):
        with suppress(ValueError):
            return parsedate_to_datetime(message.headers.get("date", "")).tzinfo
    return find_zone(beside)
