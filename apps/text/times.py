"""Finds the times of day and the time zone that a text names."""

import re
from dataclasses import dataclass, replace
from datetime import time
from zoneinfo import ZoneInfo

from apps.text.dates import MONTHS, WEEKDAYS
from apps.text.folding import lowered
from apps.text.lexicon import LEAD_IN_LENGTH, either, follows, languages, listed, split, words

HOUR_WORDS = {
    word: hour
    for language in languages().values()
    for hour, word in enumerate(language["language"]["hours"], 1)
}
CLOCK = re.compile(
    rf"\b(?:(?<![:.,$€£/#+])(?P<hour>\d\d?)|{either('times.noon')}|(?<= )(?P<word>{'|'.join(HOUR_WORDS)}))"
    rf"(?:(?P<mark>[:.hu]| h | {either('times.oclock')} )(?P<minute>[0-5]\d)(?::[0-5]\d|min)?)?"
    rf"(?: ?(?P<half>[ap])\.? ?m\b"
    rf"| ?(?:(?P<oclock>{either('times.oclock')})|(?P<unit>{either('times.unit')}))\b)?"
    rf"(?: (?:(?P<thirty>{either('times.and_half')})|(?P<fifteen>{either('times.and_quarter')})))?"
    r"(?![\w%/€]|[.,:]\d)"
)
AT = re.compile(
    rf"(?:\b(?:{either('times.at')}|(?P<past>{either('times.half_past')})|(?P<to>{either('times.half_to')})"
    rf"|(?P<quarter_past>{either('times.quarter_past')})|(?P<quarter_to>{either('times.quarter_to')}))|@) $"
)
FRACTIONS = {"past": 30, "to": 30, "quarter_past": 15, "quarter_to": 45}
AT_24_HOURS = re.compile(rf"\b{either('times.at_24_hours')} $")
COUNTED = re.compile(rf" ?{either('times.counted')}\b")
LASTING = re.compile(rf"\b{either('times.lasting')} $")
ENDS_PHRASE = re.compile(rf"[.,?!]|$| {either('times.after_hour_word')}\b")
RANGE = re.compile(rf" ?(?:-|{either('times.range')}) ?")
RANGE_FROM = re.compile(rf"\b{either('times.range_from')} $")
BETWEEN = re.compile(rf"\b{either('times.between')} $")
AND = re.compile(rf" {either('times.and')} ")
NEAR_DAY = re.compile(either("dates.today", "dates.tomorrow", "dates.day_after_tomorrow"))
DAY_BEFORE = re.compile(
    rf"(\w+)(?:,? \d\d?\w{{0,2}}(?: \w+)?)?,? (?:(?P<at>{either('times.at', 'times.at_24_hours')}) )?$"
)
DAY_AFTER = re.compile(rf" (?:{either('meetings.leads_to_day')} )?(\w+)")
WORD_BEFORE = re.compile(r"(\w+)\.? $")
# "Friday 2-4" stays unread, but "from 2 to 4" is a time.
FROM = re.compile(rf"{either('times.from_after_day')} $")
EVENING = words("times.evening")
MORNING = words("times.morning")

ZONES = {
    "|".join(split(names)): zone
    for language in languages().values()
    for zone, names in language.get("zones", {}).items()
}
CITIES = (
    "Europe/London Europe/Dublin Europe/Lisbon Europe/Madrid Europe/Paris Europe/Berlin Europe/Amsterdam"
    " Europe/Warsaw America/New_York America/Chicago"
    " Europe/Zurich Europe/Vienna Europe/Rome America/Toronto America/Denver America/Los_Angeles"
    " America/Mexico_City America/Bogota America/Lima America/Santiago America/Sao_Paulo"
    " America/Argentina/Buenos_Aires Asia/Dubai Asia/Singapore Asia/Tokyo Australia/Sydney"
)
for name in CITIES.split():
    city = name.rpartition("/")[2].replace("_", " ")
    ZONES[either("times.city_time").replace("{city}", city)] = name
AFTER_CLOCK = rf"(?:\d[:h]\d\d(?: ?h)?|\d ?[apAP]\.? ?[mM]\.?|\d ?h|{either('times.after_clock')}),? \(?"
OFFSET = re.compile(rf"{AFTER_CLOCK}(?:UTC|GMT) ?([+-])(0?\d|1[0-2])(?::00)?(?![\d:])")
ZONE = re.compile(
    rf"{AFTER_CLOCK}(?:{'|'.join(f'({names})' for names in ZONES)})\b"
    r"(?![+-]\d| (?!Time|Standard|Daylight|Summer|\w+day)[A-Z][a-z])"
)


@dataclass(frozen=True)
class Clock:
    """Holds a time of day where it stands in a text, with its likeliest reading first."""

    start: int
    end: int
    readings: tuple[time, ...]
    ends_range: bool = False


def find_times(text: str) -> list[time]:
    """Returns every time of day that the text can mean, the likeliest reading of the first mention first."""
    return [reading for clock in find_clocks(lowered(text)) for reading in clock.readings]


def find_clocks(text: str) -> list[Clock]:
    """Returns the times of day that a text names, in order. The text must be `lowered`."""
    clocks: list[Clock] = []
    before = None
    for found in CLOCK.finditer(text):
        if int(found["hour"] or 0) > 23 or (found["word"] and not follows(AT, text, found.start())):
            continue
        clock = read(found, text) if is_time(found, text) else None
        if before and are_range(before, found, text):
            is_open = bool(clocks) and clocks[-1].start == before.start()
            if (
                clock
                or (is_open and not COUNTED.match(text, found.end()))
                or follows(FROM, text, before.start())
            ):
                first = clocks.pop() if is_open else read(before, text)
                clocks += in_order(first, clock or read(found, text))
                before = None
                continue
        if clock:
            clocks.append(clock)
        before = found
    return clocks


def is_time(found: re.Match[str], text: str) -> bool:
    # In German "12 am Montag" the "am" is a preposition, but the number is a time all the same.
    if found["half"] or found["oclock"] or found["mark"] not in (None, ".", "h", " h "):
        return True
    if not found["hour"] and not found["word"]:
        return True
    if found["mark"] in ("h", " h ") or found["unit"] in ("h", "hs") or (found["unit"] and found["minute"]):
        return not follows(LASTING, text, found.start())
    if not found["unit"] and COUNTED.match(text, found.end()):
        return False
    if is_beside_day(found, text):
        return True
    if not (at := AT.search(text, max(0, found.start() - LEAD_IN_LENGTH), found.start())):
        return False
    # "At one point", "à deux" and "las dos hermanas" name no hour.
    is_complete = (
        at.lastgroup
        or found["unit"]
        or found["thirty"]
        or found["fifteen"]
        or ENDS_PHRASE.match(text, found.end())
    )
    return not found["word"] or bool(is_complete)


def is_beside_day(found: re.Match[str], text: str) -> bool:
    """Tells whether a number is a time because it stands beside a day.

    Next to a day, less makes a time: "Friday 10.30", "4.15 today", "Saturday at ten suits me".
    """
    before = DAY_BEFORE.search(text, max(0, found.start() - LEAD_IN_LENGTH), found.start())
    after = DAY_AFTER.match(text, found.end())
    is_before, is_after = (
        bool(day and (day[1] in WEEKDAYS or NEAR_DAY.fullmatch(day[1]))) for day in (before, after)
    )
    # "Friday 10.11" is a date, so the minutes must be round and past any month.
    has_minutes = found["minute"] in ("00", "15", "20", "30", "40", "45", "50")
    is_hour = bool(before and (before["at"] or (found["unit"] or "").startswith("u")))
    return (is_before and (has_minutes or is_hour)) or (is_after and has_minutes)


def are_range(first: re.Match[str], second: re.Match[str], text: str) -> bool:
    gap = text, first.end() + text.startswith(". ", first.end()), second.start()
    if not (RANGE.fullmatch(*gap) or (AND.fullmatch(*gap) and follows(BETWEEN, text, first.start()))):
        return False
    if is_time(first, text):
        return True
    # In "March 12 - 3pm" and "el 12 a las 3" the first number is a day.
    link = text[first.end() : second.start()].strip()
    is_day = link in listed("times.range_or_at") and not follows(RANGE_FROM, text, first.start())
    word = WORD_BEFORE.search(text, max(0, first.start() - 20), first.start())
    return not is_day and not (word and word[1] in MONTHS) and text[first.start() - 1] != "-"


def read(found: re.Match[str], text: str) -> Clock:
    hour = int(found["hour"]) if found["hour"] else HOUR_WORDS.get(found["word"], 12)
    minute = int(found["minute"] or 0)
    if found["thirty"] or found["fifteen"]:
        minute = 30 if found["thirty"] else 15
    if (at := AT.search(text, max(0, found.start() - LEAD_IN_LENGTH), found.start())) and at.lastgroup:
        minute = FRACTIONS[at.lastgroup]
        hour = (hour - 1 or 12) % 24 if at.lastgroup.endswith("to") else hour
    around = text, max(0, found.start() - 70), found.end() + 30
    if found["half"]:
        hours = [hour % 12 + 12 * (found["half"] == "p")]
    elif hour >= 12 or found[0].startswith("0"):
        hours = [hour]
    elif MORNING.search(text, found.end(), found.end() + 16):
        hours = [hour, hour + 12]
    elif EVENING.search(text, found.end(), found.end() + 16):
        hours = [hour + 12, hour]
    elif found["oclock"] == "uhr" or found["unit"] in ("h", "hs") or found["mark"] in ("h", " h "):
        hours = [hour] if hour > 5 else [hour + 12, hour]
    elif hour > 5 and found["minute"] and follows(AT_24_HOURS, text, found.start()):
        hours = [hour + 12, hour] if hour < 11 and EVENING.search(*around) else [hour, hour + 12]
    elif not MORNING.search(*around) and (hour < 8 or (hour < 10 and EVENING.search(*around))):
        hours = [hour + 12, hour]  # "At 6" is seldom dawn.
    else:
        hours = [hour, hour + 12]
    return Clock(found.start(), found.end(), tuple(time(reading, minute) for reading in hours))


def in_order(first: Clock, last: Clock) -> list[Clock]:
    """Returns the two ends of a range, each settled by the other: "9-11am", "11-1pm", "7pm to 9"."""
    if len(last.readings) == 1:
        earlier = [reading for reading in first.readings if reading < last.readings[0]]
        first = replace(first, readings=(max(earlier),) if earlier else first.readings)
    later = [reading for reading in last.readings if reading > first.readings[0]]
    return [first, replace(last, readings=(min(later),) if later else last.readings, ends_range=True)]


def find_zone(text: str) -> ZoneInfo | None:
    """Returns the zone that stands beside a time."""
    if found := OFFSET.search(text):
        return ZoneInfo(f"Etc/GMT{-int(found[1] + found[2]):+}")  # These names have the sign reversed.
    found = ZONE.search(text)
    return ZoneInfo(list(ZONES.values())[found.lastindex - 1]) if found and found.lastindex else None
