"""Finds the days and times that a text names, counting from the day it was sent."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time, timedelta
from zoneinfo import ZoneInfo

from babel.dates import get_day_names, get_month_names

from apps.triage.builtin.sentences import cues

LANGUAGES = ("pt", "fr", "de", "es", "en")
MONTHS = {"sept": 9} | {
    name.lower().rstrip("."): number
    for language in LANGUAGES
    for names in (get_month_names("wide", locale=language), get_month_names("abbreviated", locale=language))
    for number, name in names.items()
    if name not in ("set.", "out.", "ago", "ago.")  # English words
}
WEEKDAYS = {"mon": 0, "tue": 1, "tues": 1, "wed": 2, "thu": 3, "thurs": 3, "fri": 4} | {
    name.lower(): number for language in LANGUAGES for number, name in get_day_names(locale=language).items()
}
MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))

DAY_FIRST = re.compile(
    rf"\b(\d\d?)(?:st|nd|rd|th|er|\.|º)?[ -](?:of |de )?({MONTH})\b\.?(?:,?[ -](?:de )?(20\d\d))?"
)
MONTH_FIRST = re.compile(rf"\b({MONTH})\.? (\d\d?)(?:st|nd|rd|th)?\b(?!:)(?:,? (20\d\d))?")
ISO = re.compile(r"\b(20\d\d)-(\d\d)-(\d\d)")
NUMERIC = re.compile(r"(?<![\d./])(\d\d?)(?:/(\d\d?)(?:/((?:20)?\d\d))?|\.(\d\d?)\.((?:20)?\d\d))(?![\d/])")
ORDINAL = re.compile(r"\bthe (\d\d?)(?:st|nd|rd|th)\b")
WEEKDAY = re.compile(rf"\b({'|'.join(WEEKDAYS)})\b")
IN_DAYS = re.compile(
    r"\b(?:in|within|en|dans|sous|em|innerhalb von) (\d\d?) (?:days|días|tagen|jours|dias)\b"
)
TODAY = cues(r"today|tonight|this (?:morning|afternoon|evening)|hoy|heute|aujourd'hui|ce soir|hoje")
TOMORROW = cues(r"tomorrow|(?<!la )(?<!esta )mañana|(?<!guten )(?<!heute )morgen|demain|amanhã")
DEADLINE = cues(
    r"by|before|due|deadline|until|no later than|within|expires?",
    r"antes del?|hasta|vence|límite|bis|fällig|spätestens|avant|d'ici|échéance|até|vencimento",
)

CLOCK = re.compile(
    r"(?P<at>\b(?:at|um|à|às|a las?) )?(?<![\d:.,$€£/])(?P<hour>\d\d?)(?:(?P<mark>[:.h])(?P<minute>[0-5]\d))?"
    r"(?: ?(?P<suffix>[ap])\.?m\b| ?(?P<hours>uhr|h)\b)?(?![\d%/]|[.,]\d)"
)
NOON = cues(r"noon|midday|mediodía|midi|meio-dia")
CLOCK_END = r"(?:\d:\d\d|\d ?[apAP]\.?[mM]\.?|Uhr)"
ZONES = {
    "E[SD]?T|Eastern": "America/New_York",
    "C[SD]?T|Central": "America/Chicago",
    "M[SD]T|Mountain": "America/Denver",
    "P[SD]?T|Pacific": "America/Los_Angeles",
    "CES?T|MES?Z": "Europe/Berlin",
    "BST": "Europe/London",
    "UTC|GMT": "UTC",
}


def find_days(text: str, sent: date) -> list[date]:
    """Every day that the text can mean, the likeliest reading of the most exact mention first."""
    text = text.lower()
    days = list(written_dates(text, sent))
    days += [sent + timedelta(days=int(count)) for count in IN_DAYS.findall(text)]
    days += [sent + timedelta(days=ahead) for ahead, word in ((1, TOMORROW), (0, TODAY)) if word.search(text)]
    for name in WEEKDAY.findall(text):
        coming = sent + timedelta(days=(WEEKDAYS[name] - sent.weekday() - 1) % 7 + 1)
        days += [coming, coming + timedelta(days=7), *([sent] if sent.weekday() == coming.weekday() else [])]
    return days


def written_dates(text: str, sent: date) -> Iterator[date]:
    readings = [(day, int(month), year) for year, month, day in ISO.findall(text)]
    readings += [(day, MONTHS[month], year) for day, month, year in DAY_FIRST.findall(text)]
    readings += [(day, MONTHS[month], year) for month, day, year in MONTH_FIRST.findall(text)]
    for day, month, year in readings:
        yield from calendar_day(int(day), month, year, sent)
    for first, second, year, dotted_month, dotted_year in NUMERIC.findall(text):
        either = [*calendar_day(int(first), int(second or dotted_month), year or dotted_year, sent)]
        if second:
            either += calendar_day(int(second), int(first), year, sent)
        # 03/04 is March or April; mail mostly speaks of what is soon.
        yield from sorted(either, key=lambda day: (day < sent, abs(day - sent)))
    for day in map(int, ORDINAL.findall(text)):
        yield from calendar_day(day, sent.month if day >= sent.day else sent.month % 12 + 1, "", sent)


def calendar_day(day: int, month: int, year: str, sent: date) -> list[date]:
    """The date, if there is one. Without a year it lies from three months back to nine ahead."""
    candidates = []
    for number in [2000 + int(year) % 100] if year else range(sent.year - 1, sent.year + 2):
        with suppress(ValueError):
            candidates.append(date(number, month, day))
    return [found for found in candidates if year or (sent - found).days <= 90][:1]


def find_deadline(sentences: list[str], sent: date) -> date | None:
    for sentence in sentences:
        for cue in DEADLINE.finditer(sentence):
            if days := find_days(sentence[cue.start() : cue.end() + 40], sent):
                return days[0]
    return None


def find_times(text: str) -> list[time]:
    """Every time of day that the text can mean, the likeliest reading of the first mention first."""
    times = []
    for found in CLOCK.finditer(text.lower()):
        hour, minute = int(found["hour"]), int(found["minute"] or 0)
        if hour > 23 or not (found["at"] or found["suffix"] or found["hours"] or found["mark"] in (":", "h")):
            continue
        if found["suffix"]:
            hours = [hour % 12 + 12 * (found["suffix"] == "p")]
        elif hour >= 12 or found["hours"] or found["hour"].startswith("0"):
            hours = [hour]
        else:
            hours = [hour + 12, hour] if hour < 8 else [hour, hour + 12]  # "at 6" is seldom dawn
        times += [time(reading, minute) for reading in hours]
    return [*times, time(12)] if NOON.search(text) else times


def find_zone(text: str) -> ZoneInfo | None:
    for names, zone in ZONES.items():
        if re.search(rf"{CLOCK_END} \(?(?:{names})\b(?![+-]| (?!Time|Standard|Daylight)[A-Z][a-z])", text):
            return ZoneInfo(zone)
    return None
