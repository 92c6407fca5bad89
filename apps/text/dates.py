"""Finds the days that a text names, counting from the day it was sent."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from enum import IntEnum

from apps.text.folding import lowered
from apps.text.lexicon import either, follows, languages, lead_in, listed, merged, words
from apps.text.locales import locale_data, names_in

MONTHS: dict[str, int] = dict(locale_data()["months"])
WEEKDAYS: dict[str, int] = dict(locale_data()["weekdays"])
for language in reversed(languages()):
    MONTHS |= names_in(language)["months"]
    WEEKDAYS |= names_in(language)["weekdays"]
MONTHS |= merged("months")
WEEKDAYS |= merged("weekdays")
COUNTS = merged("counts")
# These are other words too: "mon ami", "we sat", "la segunda parte", "3 out of 4".
UNSURE = set(listed("dates.unsure"))
NAME = r"[^\W\d_]{3,15}"
YEAR = r"(?:19|20)\d\d(?![\d:])"
SUFFIX, OF = either("dates.ordinal"), either("dates.of")

NUMERIC_DATE = re.compile(
    r"(?<![\da-z])(?:(?P<iso>20\d\d(?:-\d\d-\d\d|/\d\d/\d\d|[年년] ?\d\d?[月월] ?\d\d?))"
    r"|(?<![./])(?P<first>\d\d?)(?P<mark>[/.-])(?P<second>\d\d?)"
    r"(?:(?P=mark)(?P<number>(?:19|20)?\d\d)(?![\d/]|[.-]\d)|(?<=\d)(?P<dot>\.)(?!\d)|(?![\d/])))"
)
DAY_FIRST = re.compile(
    rf"\b(?<![:.,$])(?P<day>\d\d?){SUFFIX}?[ /-]?(?:{OF} )?(?P<month>{NAME})(?![^\W\d])"
    rf"(?:\.?,?[ /-]?(?:{OF} )?(?P<year>{YEAR}))?"
)
MONTH_FIRST = re.compile(rf"\b({NAME})\.? (?:the )?(\d\d?)(?:st|nd|rd|th)?\b(?!:\d| ?[ap]m)(?:,? ({YEAR}))?")
# These find the other end of "3 to 5 May" and of "May 3-5".
THROUGH = rf"(?: ?- ?| {either('dates.range')} )"
RANGE_FROM = re.compile(rf"\b(?<![:.])(\d\d?)\.?({THROUGH})$")
RANGE_TO = re.compile(rf"{THROUGH}(\d\d?)\b(?![:.]\d| ?[ap]\.?m)")
ORDINAL = re.compile(rf"\b{either('dates.day_of_month')}")
WORD = re.compile(rf"\b({NAME}?)({either('dates.part_of_day')})?\b(?!-feira)")
DAY_NUMBER = re.compile(rf",? (\d\d?)(?:(?:st|nd|rd|th)\b|(?= {either('dates.after_weekday')} |,))")
BEFORE_WEEKDAY = lead_in("dates.before_weekday")
BEFORE_TIME = re.compile(rf"\.?,? (?:\d|{either('dates.after_weekday')}\b)")
BEFORE_NUMBER = re.compile(rf"(?:\b{either('dates.not_a_date')} |[$€£])$")  # "At 9.10." is no date.
LAST = lead_in("dates.last")
LAST_AFTER = re.compile(rf" {either('dates.last_after')}\b")
NEXT = lead_in("dates.next")
NEXT_WEEK = words("dates.next_week")
NEAR = re.compile(
    rf"\b(?:({either('dates.day_after_tomorrow')})|({either('dates.tomorrow')})|{either('dates.today')})\b"
)
SPAN = re.compile(
    rf"\b(?:{either('dates.within')} (?P<count>\d\d?|{'|'.join(COUNTS)}) "
    rf"(?:(?P<working>{either('dates.working_days')})|(?P<weeks>{either('dates.weeks')})"
    rf"|(?P<hours>{either('dates.hours')})|{either('dates.days')})"
    rf"|(?P<month>{either('dates.month_end')})|(?P<next>{either('dates.next_week')})"
    rf"|(?P<week>{either('dates.week_end')})|(?P<weekend>{either('dates.weekend')})|{either('dates.day_end')})\b"
)
END_OF_MONTH = re.compile(rf"\b{either('dates.end_of')} ({NAME})\b")
BESIDE = re.compile(rf"[ ,.(]{{1,3}}(?:{either('dates.beside_weekday')} )?")


class DayKind(IntEnum):
    """Says how a day is named, the most exact first."""

    DATE = 0
    ORDINAL = 1
    NEAR = 2
    WEEKDAY = 3
    SPAN = 4  # A span such as "next week" or "in 10 days" stands for its last day.


@dataclass(frozen=True)
class Day:
    """Holds a day where it stands in a text, with its likeliest reading first."""

    start: int
    end: int
    readings: tuple[date, ...]
    kind: DayKind


def find_days(text: str, sent: date) -> list[date]:
    """Returns every day that the text can mean, the likeliest reading of the most exact mention first."""
    mentions = sorted(find_mentions(lowered(text), sent), key=lambda day: day.kind)
    return [reading for day in mentions for reading in day.readings]


def find_mentions(text: str, sent: date) -> list[Day]:
    """Returns the days that a `lowered` text names, in its order. "Friday, March 20" is one mention."""
    found = [*written_dates(text, sent), *weekdays(text, sent), *relative_days(text, sent)]
    mentions: list[Day] = []
    for day in sorted((day for day in found if day.readings), key=lambda day: (day.start, day.kind)):
        last = mentions[-1] if mentions else None
        if last and (
            day.start < last.end or (day.kind != last.kind and BESIDE.fullmatch(text, last.end, day.start))
        ):
            mentions[-1] = joined(last, day)
        else:
            mentions.append(day)
    return mentions


def joined(first: Day, second: Day) -> Day:
    exact, other = sorted((first, second), key=lambda day: day.kind)
    readings = exact.readings
    if other.kind == DayKind.WEEKDAY:  # The weekday tells 3 April from March 4.
        readings = tuple(sorted(readings, key=lambda day: day.weekday() != other.readings[0].weekday()))
    return Day(first.start, max(first.end, second.end), readings, exact.kind)


def written_dates(text: str, sent: date) -> Iterator[Day]:
    for found in NUMERIC_DATE.finditer(text):
        yield Day(*found.span(), tuple(numeric_date(found, text, sent)), DayKind.DATE)
    taken = set()
    for found in DAY_FIRST.finditer(text):
        is_sure = found["month"] not in UNSURE or found["year"] or found[0].count(" ") > 1
        if found["month"] in MONTHS and is_sure:
            taken.add(found.start("month"))
            days = calendar_day(int(found["day"]), MONTHS[found["month"]], found["year"], sent)
            opens = RANGE_FROM.search(text, max(0, found.start() - 16), found.start())
            if opens and days and 0 < int(opens[1]) < days[0].day:
                yield Day(opens.start(), opens.start(2), (days[0].replace(day=int(opens[1])),), DayKind.DATE)
            yield Day(*found.span(), tuple(days), DayKind.DATE)
    for found in MONTH_FIRST.finditer(text):
        if found[1] in MONTHS and found[1] not in UNSURE and found.start() not in taken:
            days = calendar_day(int(found[2]), MONTHS[found[1]], found[3], sent)
            yield Day(*found.span(), tuple(days), DayKind.DATE)
            if (closes := RANGE_TO.match(text, found.end())) and int(closes[1]) > int(found[2]):
                days = calendar_day(int(closes[1]), MONTHS[found[1]], found[3], sent)
                yield Day(*closes.span(1), tuple(days), DayKind.DATE)
    for found in ORDINAL.finditer(text):
        yield Day(*found.span(), day_of_month(int(found[found.lastindex or 0]), sent), DayKind.ORDINAL)


def numeric_date(found: re.Match[str], text: str, sent: date) -> list[date]:
    if found["iso"]:
        year, month, day = re.findall(r"\d+", found["iso"])
        return calendar_day(int(day), int(month), year, sent)
    first, second, year = int(found["first"]), int(found["second"]), found["number"]
    if not year and (found["mark"] == "-" or found[0] in ("24/7", "1/2")):
        return []
    if found["mark"] == ".":
        is_time = not year and follows(BEFORE_NUMBER, text, found.start())
        return calendar_day(first, second, year, sent) if (year or found["dot"]) and not is_time else []
    readings = calendar_day(first, second, year, sent) + calendar_day(second, first, year, sent)
    # 03/04 is March or April; mail mostly speaks of what is soon.
    return sorted(readings, key=lambda day: abs(day - sent) * (6 if day < sent else 1))


def calendar_day(day: int, month: int, year: str | None, sent: date) -> list[date]:
    """Returns the date, if there is one. Without a year it lies from three months back to nine ahead."""
    candidates = []
    for number in [int(year) + 2000 * (len(year) == 2)] if year else range(sent.year - 1, sent.year + 2):
        with suppress(ValueError):
            candidates.append(date(number, month, day))
    return [found for found in candidates if year or (sent - found).days <= 90][:1]


def day_of_month(day: int, sent: date) -> tuple[date, ...]:
    month = sent.month if day >= sent.day else sent.month % 12 + 1
    return tuple(calendar_day(day, month, None, sent) + calendar_day(day, month % 12 + 1, None, sent))


def weekdays(text: str, sent: date) -> Iterator[Day]:
    week = timedelta(days=7)
    for found in WORD.finditer(text):
        if (weekday := WEEKDAYS.get(found[0], WEEKDAYS.get(found[1]))) is None:
            continue
        start, end = found.span()
        is_sure = found[1] not in UNSURE or found[2] or BEFORE_TIME.match(text, end)
        if not is_sure and not follows(BEFORE_WEEKDAY, text, start):
            continue
        this_week = sent + timedelta(days=weekday - sent.weekday())
        coming = this_week if this_week > sent else this_week + week
        number = DAY_NUMBER.match(text, end)
        numbered = (
            [day for day in day_of_month(int(number[1]), sent) if day.weekday() == weekday] if number else []
        )
        if number and numbered:
            yield Day(start, number.end(), (numbered[0],), DayKind.ORDINAL)
            continue
        days: tuple[date, ...] = (coming, coming + week, *([sent] if this_week == sent else []))
        if follows(LAST, text, start) or LAST_AFTER.match(text, end):
            days = (this_week if this_week < sent else this_week - week,)
        elif NEXT_WEEK.search(text, max(0, start - 30), end + 30):
            days = (this_week + week,)
        elif follows(NEXT, text, start):
            days = (this_week + week, coming)
        yield Day(start, end, days, DayKind.WEEKDAY)


def relative_days(text: str, sent: date) -> Iterator[Day]:
    for found in NEAR.finditer(text):
        yield Day(*found.span(), (sent + timedelta(days=2 if found[1] else bool(found[2])),), DayKind.NEAR)
    for found in SPAN.finditer(text):
        yield Day(*found.span(), (end_of_span(found, sent),), DayKind.SPAN)
    for found in END_OF_MONTH.finditer(text):
        days = calendar_day(28, MONTHS[found[1]], None, sent) if found[1] in MONTHS else []
        yield Day(*found.span(), tuple(map(last_of_month, days)), DayKind.SPAN)


def last_of_month(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def end_of_span(found: re.Match[str], sent: date) -> date:
    friday = sent + timedelta(days=4 - sent.weekday())
    if found["count"]:
        count = COUNTS.get(found["count"]) or int(found["count"])
        if found["working"]:
            weekday = min(sent.weekday(), 4)
            count += 2 * ((weekday + count) // 5) - (sent.weekday() - weekday)
        return sent + timedelta(
            days=count * 7 if found["weeks"] else count // 24 if found["hours"] else count
        )
    if found["month"]:
        return last_of_month(sent)
    if found["next"]:
        return friday + timedelta(days=7)
    if found["week"]:
        return max(friday, sent)
    return friday + timedelta(days=2) if found["weekend"] else sent
