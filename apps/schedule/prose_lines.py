"""Reads a message's prose as sentences, each with the days and times that it names."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cached_property
from zoneinfo import ZoneInfo

from apps.mail.models import Message
from apps.text.dates import Day, DayKind, find_mentions
from apps.text.folding import lowered
from apps.text.lexicon import either, words
from apps.text.passages import forwarded_body, prose, split_forwarded
from apps.text.sentences import sentences
from apps.text.times import Clock, find_clocks

LONGEST_LINE, MOST_LINES = 600, 80
OPENING = 5000  # A meeting or a journey is named early.
# These full stops would otherwise end a sentence in the middle of a time, or run two together.
DOTTED_HALF = re.compile(r"(?<=[\d ])([apAP])\. ?([mM])\.")
ENDS_ON_HOUR = re.compile(rf"( {either('times.at')} \d\d?\.) (?=[A-Z¿])")
LEADS_TO_DAY = re.compile(rf"(?: \(?[a-z]{{2,4}}\)?)?,? (?:{either('meetings.leads_to_day')} ){{0,2}}")
CANCELLED = words("meetings.cancelled")
CONDITION = words("meetings.condition")


@dataclass
class ProseLine:
    """Holds a sentence, read only as far as it is asked about."""

    written: str
    sent: date
    is_forwarded: bool = False

    @cached_property
    def text(self) -> str:
        return lowered(self.written)

    @cached_property
    def clocks(self) -> list[Clock]:
        return find_clocks(self.text)

    @cached_property
    def days(self) -> list[Day]:
        return [day for day in find_mentions(self.text, self.sent) if day.kind != DayKind.SPAN]

    def day_for(self, clock: Clock, days: list[Day]) -> Day | None:
        """Returns the day named before the time, unless one follows at once, as in "at 3 on Friday"."""
        end = (self.range_end(clock) or clock).end
        before = [day for day in days if day.start < clock.start]
        after = [day for day in days if day.start >= clock.start]
        is_taken = bool(before) and clock.start - before[-1].end <= len(", a las ")
        if after and not is_taken and LEADS_TO_DAY.fullmatch(self.text, end, after[0].start):
            return after[0]
        return before[-1] if before else next(iter(after), None)

    def range_end(self, clock: Clock) -> Clock | None:
        following = next((other for other in self.clocks if other.start > clock.start), None)
        return following if following and following.ends_range else None


def lines_of(message: Message, zone: ZoneInfo) -> list[ProseLine]:
    """Returns the subject, the sender's sentences, and then those of a message that they forward."""
    sent = message.day_sent(zone)
    own, earlier = split_forwarded(message.text)
    lines = [
        ProseLine(message.subject[:LONGEST_LINE], sent),
        *(ProseLine(written, sent) for written in split(own)),
    ]
    if earlier and not message.is_reply:
        body = forwarded_body(earlier)
        # Forwarded text counts from the day that it was first sent, which is the last one in its headers.
        days = find_mentions(lowered(earlier[: earlier.rfind(body)]), sent)
        stamps = [
            max(past)
            for day in days
            if (past := [each for each in day.readings if each <= sent]) and day.kind == DayKind.DATE
        ]
        first_sent = stamps[-1] if stamps else sent
        lines += [
            ProseLine(written, first_sent, is_forwarded=True) for written in split(split_forwarded(body)[0])
        ]
    return lines[:MOST_LINES]


def split(text: str) -> list[str]:
    text = ENDS_ON_HOUR.sub(r"\1\n", DOTTED_HALF.sub(r"\1\2", prose(text[:OPENING])))
    return [sentence[:LONGEST_LINE] for sentence in sentences(text)]


def is_called_off(line: ProseLine) -> bool:
    found = CANCELLED.search(line.text)
    return found is not None and not CONDITION.search(line.text, 0, found.start())


def day_nearby(lines: list[ProseLine], index: int) -> Day | None:
    """Returns the day of a time whose own sentence names none."""
    for near in (index - 1, index + 1, index - 2, index - 3, index + 2, 0):
        if 0 <= near < len(lines) and (days := lines[near].days):
            ahead = [day for day in days if day.readings[0] >= lines[near].sent]
            return (ahead or days)[-1 if 0 < near < index else 0]
    return None


def resolve_weekday(day: Day, lines: list[ProseLine]) -> Day:
    """Replaces a bare weekday with the date that the message gives for that weekday elsewhere."""
    if day.kind != DayKind.WEEKDAY:
        return day
    others = (other.readings[0] for line in lines[:12] for other in line.days if other.kind < DayKind.WEEKDAY)
    same = (other for other in others if other.weekday() == day.readings[0].weekday())
    exact = next((other for other in same if other >= lines[0].sent), None)
    return replace(day, readings=(exact,)) if exact else day


def ending(start: datetime, clock: time, zone: tzinfo | None = None) -> datetime:
    """Returns the first time that the clock shows this after the start."""
    end = datetime.combine(start.date(), clock, zone or start.tzinfo)
    return end if end > start else end + timedelta(days=1)
