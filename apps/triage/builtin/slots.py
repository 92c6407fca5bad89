"""Pairs the times in a message's prose with their days."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cached_property

from apps.triage.builtin.dates import Day, Kind, find_mentions
from apps.triage.builtin.sentences import READ_LENGTH, sentences
from apps.triage.builtin.times import Clock, find_clocks
from apps.triage.builtin.wording import lowered

LONGEST_LINE, MOST_LINES = 600, 150
# Full stops that would otherwise end a sentence in the middle of a time.
DOTTED_HALF = re.compile(r"(?<=[\d ])([apAP])\. ?([mM])\.")
ENDS_ON_HOUR = re.compile(r"( (?:at|las|às) \d\d?\.) (?=[A-Z¿])")  # and one that is no German ordinal
FROM = re.compile(r"(?:from|de|von) ?:.*@")
SENT_ON = re.compile(r"(?:date|sent|fecha|enviad[oa](?: el| em)?|datum|gesendet|envoyé|data) ?:")
LEADS_TO_DAY = re.compile(r"(?: \(?[a-z]{2,4}\)?)?,? (?:(?:on|this|next|el|del?|am|le|ce|na|no|do|da) ){0,2}")


@dataclass
class Line:
    """A sentence, read only as far as it is asked about."""

    written: str
    sent: date

    @cached_property
    def text(self) -> str:
        return lowered(self.written)

    @cached_property
    def clocks(self) -> list[Clock]:
        return find_clocks(self.text)

    @cached_property
    def days(self) -> list[Day]:
        return [day for day in find_mentions(self.text, self.sent) if day.kind != Kind.SPAN]

    def day_for(self, clock: Clock, days: list[Day]) -> Day | None:
        """The day before the time, unless one follows at once, as in "at 3 on Friday"."""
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


def lines_of(subject: str, text: str, sent: date) -> list[Line]:
    """The subject, then each sentence."""
    text = ENDS_ON_HOUR.sub(r"\1\n", DOTTED_HALF.sub(r"\1\2", text[:READ_LENGTH]))
    body = sentences(text)[:MOST_LINES]
    lines = [Line(subject[:LONGEST_LINE], sent)]
    for written in body:
        line = Line(written[:LONGEST_LINE], sent)
        # Forwarded text counts from the day that it was first sent.
        is_header = SENT_ON.match(line.text) and any(FROM.match(above.text) for above in lines[-3:])
        if is_header and line.days and line.days[0].readings[0] <= sent:
            sent = line.days[0].readings[0]
        else:
            lines.append(line)
    return lines


def day_nearby(lines: list[Line], index: int) -> Day | None:
    """The day of a time whose own sentence names none."""
    for near in (index - 1, index + 1, index - 2, index - 3, index + 2, 0):
        if 0 <= near < len(lines) and (days := lines[near].days):
            ahead = [day for day in days if day.readings[0] >= lines[near].sent]
            return (ahead or days)[-1 if 0 < near < index else 0]
    return None


def sharpened(day: Day, lines: list[Line]) -> Day:
    """A bare weekday is the date that the message gives for that weekday elsewhere."""
    if day.kind != Kind.WEEKDAY:
        return day
    others = (other.readings[0] for line in lines[:12] for other in line.days if other.kind < Kind.WEEKDAY)
    same = (other for other in others if other.weekday() == day.readings[0].weekday())
    exact = next((other for other in same if other >= lines[0].sent), None)
    return replace(day, readings=(exact,)) if exact else day


def ending(start: datetime, clock: time, zone: tzinfo | None = None) -> datetime:
    """The first time that the clock shows this after the start."""
    end = datetime.combine(start.date(), clock, zone or start.tzinfo)
    return end if end > start else end + timedelta(days=1)
