"""Finds the times of day and the time zone that a text names."""

import re
from dataclasses import dataclass, replace
from datetime import time
from zoneinfo import ZoneInfo

from apps.triage.builtin.wording import follows, lowered, words

HOUR_WORDS = {
    word: hour
    for language in (
        "one two three four five six seven eight nine ten eleven twelve",
        "una dos tres cuatro cinco seis siete ocho nueve diez once doce",
        "eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
        "une deux trois quatre cinq six sept huit neuf dix onze douze",
        "uma duas três quatro cinco seis sete oito nove dez onze doze",
    )
    for hour, word in enumerate(language.split(), 1)
}
NOON = r"noon|midday|mediodía|(?<!-)midi|meio-dia"
SPELLED = "|".join(rf"(?<={at} )" for at in ("at", "la", "las", "um", "halb", "past", "à", "às"))
CLOCK = re.compile(
    rf"\b(?:(?<![:.,$€£/#+])(?P<hour>\d\d?)|{NOON}|(?<= )(?:{SPELLED})(?P<word>{'|'.join(HOUR_WORDS)}))"
    r"(?:(?P<mark>[:.h]| h | uhr )(?P<minute>[0-5]\d)(?::[0-5]\d|min)?)?"
    r"(?: ?(?P<half>[ap])\.? ?m\b| ?(?P<unit>uhr|h|hs|hrs?|horas?|heures?|o'clock|-?ish)\b)?"
    r"(?P<fraction> y media| e meia| et demie| y cuarto| et quart)?(?![\w%/€]|[.,:]\d)"
)
AT = re.compile(
    r"(?:\b(?:at|around|say|um|gegen|ab|à|vers|dès|[àá]s|pelas|las?|(?P<past>half past)|(?P<to>halb))|@) $"
)
COUNTED = re.compile(
    r" ?(?:min\w*|hours?|days?|weeks?|months?|people|percent|of|per|points?|personas|personen|personnes"
    r"|pessoas|días|dias|jours|tagen?|semanas|km|euros?|dollars|de (?!la |l'))\b"
    r"|(?: \w+){1,2} (?:st|street|ave|avenue|road|rd|lane|blvd|drive)\b| rue\b"
)
LASTING = re.compile(
    r"\b(?:in|within|for|en|em|dans|sous|pendant|durante|dur\w+:?(?: de)?|últimas|próximas) $"
)
RANGE = re.compile(r" ?(?:-|to|until|till|bis|a|a las|hasta las|à|jusqu'à|às|até(?: às| as)?) ?")
BETWEEN = re.compile(r"\b(?:between|zwischen|entre(?: las| as)?) $")
AND = re.compile(r" (?:and|und|et|y|y las|e|e as) ")
AFTER_MONTH = re.compile(r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? $")
# "Friday 2-4" stays unread, but "from 2 to 4" is a time.
FROM = re.compile(r"day,? from $|tomorrow from $")
EVENING = words(
    r"tonight|evening|night|afternoon|dinner|supper|drinks|party|tarde|noche|cenar?|\w*abend\w*|nachmittags?"
    r"|soir|dîner|après-midi|noite|jantar"
)
MORNING = words(r"morning|breakfast|la mañana|desayuno|morgens|früh\w*|vormittags?|matin|manhã")

ZONES = {
    "E[SD]?T|[Ee]astern|New York time": "America/New_York",
    "C[SD]?T|[Cc]entral(?! Europe)|Chicago time": "America/Chicago",
    "M[SD]?T|Mountain": "America/Denver",
    "P[SD]?T|[Pp]acific": "America/Los_Angeles",
    "CES?T|MES?Z|Central European|deutscher Zeit|hora peninsular|heure française": "Europe/Berlin",
    "BST|UK time|hora de Londres|heure de Londres": "Europe/London",
    "WES?T|hor(?:a|ário) de Lisboa": "Europe/Lisbon",
    "BRT|(?:hor(?:a|ário) )?de (?:Brasília|São Paulo)": "America/Sao_Paulo",
    "(?:hora (?:de (?:la )?)?)?(?:CDMX|Ciudad de México)|hora del centro": "America/Mexico_City",
    "IST|India time": "Asia/Kolkata",
    "JST": "Asia/Tokyo",
    "SGT": "Asia/Singapore",
    "AE[SD]?T": "Australia/Sydney",
    "UTC|GMT": "UTC",
}
CITIES = (
    "Europe/London Europe/Dublin Europe/Lisbon Europe/Madrid Europe/Paris Europe/Berlin Europe/Amsterdam"
    " Europe/Zurich Europe/Vienna Europe/Rome America/Toronto America/Denver America/Los_Angeles"
    " America/Mexico_City America/Bogota America/Lima America/Santiago America/Sao_Paulo"
    " America/Argentina/Buenos_Aires Asia/Dubai Asia/Singapore Asia/Tokyo Australia/Sydney"
)
for name in CITIES.split():
    city = name.rpartition("/")[2].replace("_", " ").replace("Bogota", "Bogot[aá]")
    ZONES[rf"{city}(?: time|er Zeit)|(?:hora|horário|heure) de {city}"] = name
AFTER_CLOCK = (
    r"(?:\d[:h]\d\d(?: ?h)?|\d ?[apAP]\.? ?[mM]\.?|\d ?h|Uhr|noon"
    r"|tarde|mañana|noche|manhã|noite|matin|soir),? \(?"
)
OFFSET = re.compile(rf"{AFTER_CLOCK}(?:UTC|GMT) ?([+-])(0?\d|1[0-2])(?::00)?(?![\d:])")
ZONE = re.compile(
    rf"{AFTER_CLOCK}(?:{'|'.join(f'({names})' for names in ZONES)})\b"
    r"(?![+-]\d| (?!Time|Standard|Daylight|Summer|\w+day)[A-Z][a-z])"
)


@dataclass(frozen=True)
class Clock:
    """A time of day where it stands in a text, with its likeliest reading first."""

    start: int
    end: int
    readings: tuple[time, ...]
    ends_range: bool = False


def find_times(text: str) -> list[time]:
    """Every time of day that the text can mean, the likeliest reading of the first mention first."""
    return [reading for clock in find_clocks(lowered(text)) for reading in clock.readings]


def find_clocks(text: str) -> list[Clock]:
    """The text must be `lowered`."""
    clocks: list[Clock] = []
    before = None
    for found in CLOCK.finditer(text):
        if int(found["hour"] or 0) > 23:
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
    if found["half"] or found["mark"] == ":" or found["unit"] in ("uhr", "o'clock") or "uhr" in found[0]:
        return True
    if not found["hour"] and not found["word"]:
        return True
    if found["mark"] in ("h", " h ") or found["unit"] in ("h", "hs"):
        return not follows(LASTING, text, found.start())
    if not follows(AT, text, found.start()) or (not found["unit"] and COUNTED.match(text, found.end())):
        return False
    # "At one point", "à deux" and "las dos hermanas" name no hour.
    ends_phrase = re.match(r"[.,?!]|$| (?:on|in|at|de|da|en|no|na|im|tomorrow)\b", text[found.end() :][:10])
    return not found["word"] or bool(found["unit"] or found["fraction"] or ends_phrase)


def are_range(first: re.Match[str], second: re.Match[str], text: str) -> bool:
    gap = text, first.end() + text.startswith(". ", first.end()), second.start()
    if not (RANGE.fullmatch(*gap) or (AND.fullmatch(*gap) and follows(BETWEEN, text, first.start()))):
        return False
    if is_time(first, text):
        return True
    # In "March 12 - 3pm" and "el 12 a las 3" the first number is a day.
    link = text[first.end() : second.start()].strip()
    is_day = link in ("a las", "à", "às") and not text.endswith(("de ", "das "), 0, first.start())
    return not is_day and not follows(AFTER_MONTH, text, first.start()) and text[first.start() - 1] != "-"


def read(found: re.Match[str], text: str) -> Clock:
    hour = int(found["hour"]) if found["hour"] else HOUR_WORDS.get(found["word"], 12)
    minute = int(found["minute"] or 0)
    if found["fraction"]:
        minute = 15 if "uart" in found["fraction"] else 30
    if (at := AT.search(text, max(0, found.start() - 12), found.start())) and (at["past"] or at["to"]):
        hour, minute = (hour - 1 or 12) % 24 if at["to"] else hour, 30
    around = text, max(0, found.start() - 70), found.end() + 30
    if found["half"]:
        hours = [hour % 12 + 12 * (found["half"] == "p")]
    elif hour >= 12 or found[0].startswith("0"):
        hours = [hour]
    elif MORNING.search(text, found.end(), found.end() + 16):
        hours = [hour, hour + 12]
    elif EVENING.search(text, found.end(), found.end() + 16):
        hours = [hour + 12, hour]
    elif found["unit"] in ("uhr", "h", "hs") or found["mark"] in ("h", " h "):
        hours = [hour] if hour > 5 else [hour + 12, hour]
    elif hour > 5 and found["minute"] and text.endswith(("las ", "um ", "à ", "às "), 0, found.start()):
        hours = [hour + 12, hour] if hour < 11 and EVENING.search(*around) else [hour, hour + 12]
    elif not MORNING.search(*around) and (hour < 8 or (hour < 10 and EVENING.search(*around))):
        hours = [hour + 12, hour]  # "at 6" is seldom dawn
    else:
        hours = [hour, hour + 12]
    return Clock(found.start(), found.end(), tuple(time(reading, minute) for reading in hours))


def in_order(first: Clock, last: Clock) -> list[Clock]:
    """Each end of a range settles the other: "9-11am", "11-1pm", "7pm to 9"."""
    if len(last.readings) == 1:
        earlier = [reading for reading in first.readings if reading < last.readings[0]]
        first = replace(first, readings=(max(earlier),) if earlier else first.readings)
    later = [reading for reading in last.readings if reading > first.readings[0]]
    return [first, replace(last, readings=(min(later),) if later else last.readings, ends_range=True)]


def find_zone(text: str) -> ZoneInfo | None:
    """The zone that stands beside a time."""
    if found := OFFSET.search(text):
        return ZoneInfo(f"Etc/GMT{-int(found[1] + found[2]):+}")  # these names have the sign reversed
    found = ZONE.search(text)
    return ZoneInfo(list(ZONES.values())[found.lastindex - 1]) if found and found.lastindex else None
