"""Finds the days that a text names, counting from the day it was sent."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from enum import IntEnum

from babel.dates import get_day_names, get_month_names

from apps.core.clock import month_bounds
from apps.triage.builtin.times import find_times, find_zone
from apps.triage.builtin.wording import follows, lead_in, lowered, words

__all__ = ["Day", "Kind", "find_days", "find_deadline", "find_mentions", "find_times", "find_zone"]

LANGUAGES = ("pt", "fr", "de", "es", "en")
MONTHS = {"sept": 9, "setiembre": 9, "jänner": 1, "mrz": 3, "mär": 3, "aout": 8} | {
    name.lower().rstrip("."): number
    for language in LANGUAGES
    for width in ("wide", "abbreviated")
    for number, name in get_month_names(width, locale=language).items()
}
WEEKDAYS = {"mon": 0, "tue": 1, "tues": 1, "wed": 2, "thu": 3, "thur": 3, "thurs": 3, "fri": 4} | {
    name.lower().removesuffix("-feira"): number
    for language in LANGUAGES
    for number, name in get_day_names(locale=language).items()
}
WEEKDAYS |= {"sat": 5, "sun": 6, "miercoles": 2, "sabado": 5, "sonnabend": 5}
# These are other words too: "mon ami", "we sat", "la segunda parte", "3 out of 4".
UNSURE_WEEKDAYS = {"mon", "sat", "sun", "wed", "segunda", "quarta", "quinta", "sexta"}
UNSURE_MONTHS = {"set", "out", "ago"}
COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "una": 1, "dos": 2, "einer": 1, "zwei": 2, "une": 1}
COUNTS |= {"deux": 2, "uma": 1, "duas": 2, "dois": 2, "five": 5, "seven": 7, "ten": 10}
MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))
YEAR = r"20\d\d(?![\d:])"

DATE = re.compile(
    r"\b(?:(?P<iso>20\d\d-\d\d-\d\d)"
    rf"|(?<![:.,$])(?P<day>\d\d?)(?:st|nd|rd|th|er|\.|º|°)?[ /-]?(?:of |de )?(?P<month>{MONTH})(?![^\W\d])"
    rf"(?:\.?,?[ /-]?(?:del? )?(?P<year>{YEAR}))?"
    r"|(?<![./])(?P<first>\d\d?)(?P<mark>[/.-])(?P<second>\d\d?)"
    r"(?:(?P=mark)(?P<number>(?:20)?\d\d)(?![\d/]|[.-]\d)|(?<=\d)(?P<dot>\.)(?!\d)|(?![\d/])))"
)
MONTH_FIRST = re.compile(
    rf"\b([a-z]{{3,9}})\.? (?:the )?(\d\d?)(?:st|nd|rd|th)?\b(?!:\d| ?[ap]m)(?:,? ({YEAR}))?"
)
# The other end of "3 to 5 May" and of "May 3-5".
RANGE_FROM = re.compile(r"\b(?<![:.])(\d\d?)\.?( ?- ?| (?:to|al|bis|bis zum|au|a) )$")
RANGE_TO = re.compile(r"(?: ?- ?| to | through )(\d\d?)\b(?![:.]\d| ?[ap]m)")
ORDINAL = re.compile(
    r"\b(?:the (\d\d?)(?:st|nd|rd|th)\b(?! (?:floor|time|edition|grade|annual|anniversary))"
    r"|(?:d[ií]a|el|le) (\d\d?)(?= [aà]s? |[,.?](?!\d)|$| de este| deste)|(?:am|zum|den) (\d\d?)\.(?!\d))"
)
WEEKDAY = re.compile(
    rf"\b({'|'.join(sorted(WEEKDAYS, key=len, reverse=True))})"
    r"(-feira|abend|morgen|(?:vor|nach)?mittag)?\b"
    r"(?:,? (\d\d?)(?:st\b|nd\b|rd\b|th\b|(?= (?:a las|à|às|de \d|at) |,)))?"
)
BEFORE_WEEKDAY = lead_in("on|this|next|by|until|na|n?esta|até|próxima|para|pra|de|da")
BEFORE_TIME = re.compile(r"\.?,? (?:\d|at |às |de manhã|à tarde|à noite|dia \d|que vem)")
BEFORE_NUMBER = re.compile(r"(?:\b(?:at|um|las|version) |[$€£])$")  # "at 9.10." is no date
LAST = lead_in(r"last|past|pasado|letzte[nr]?|vergangenen|última|último")
LAST_AFTER = re.compile(r" (?:pasado|dernier|passad[ao])\b")
NEXT = lead_in("next")
NEXT_WEEK = (
    r"next week|(?:próxima semana|semana (?:que viene|que vem|próxima))|(?:nächste|kommende)[nr]? woche"
    r"|semaine prochaine"
)
IN_NEXT_WEEK = re.compile(NEXT_WEEK)
NEAR = re.compile(
    r"\b(?:(day after tomorrow|pasado mañana|übermorgen|après-demain|depois de amanhã)"
    r"|(tomorrow|(?<!la )(?<!esta )mañana|(?<!guten )(?<!heute )(?<!am )morgen|demain|amanhã)"
    r"|today|tonight|this (?:morning|afternoon|evening)|hoy|esta (?:tarde|noche|noite|mañana)|heute"
    r"|aujourd'hui|ce soir|ce midi|cet après-midi|hoje)\b"
)
SPAN = re.compile(
    r"\b(?:(?:in|within|en|dans|sous|d'ici|em|innerhalb(?: von)?|binnen|dentro de|plazo de|prazo de|net)"
    rf" (?:the next |los próximos |les |até )?(?P<count>\d\d?|{'|'.join(COUNTS)}) (?P<working>business "
    rf"|working |werk)?"
    r"(?:(?P<weeks>weeks?|semanas?|wochen?|semaines?)|(?P<hours>hours|horas|stunden|heures)|days?|d[ií]as"
    r"|tagen|jours)(?P<weekdays> hábiles| úteis| ouvr[ée]s)?"
    r"|(?P<month>eom|month[ -]end|end of (?:the |this )?month|fin(?:al|ales)? del? (?:este )?mes|monatsende"
    r"|ende des monats|fin d[ue] mois|fi(?:m|nal) d(?:o|este) mês)"
    rf"|(?:end of|fin(?:al|ales)?(?: de)?|ende|fim de) (?P<named>{MONTH})"
    rf"|(?P<next>{NEXT_WEEK})"
    r"|(?P<week>eow|end of (?:the |this )?week(?!end)|this week|esta semana|diese woche|ende der woche"
    r"|cette semaine|fin de (?:la )?semaine|final de la semana|fi(?:m|nal) da semana)"
    r"|(?P<weekend>(?:this|the) weekend|wochenende|ce week-?end|este fi[nm] de semana)"
    r"|eod|cob|end of (?:the )?(?:business )?day|close of business|final del día|feierabend"
    r"|fin de (?:la )?journée|fi(?:m|nal) do dia)\b"
)
BESIDE = re.compile(r"[ ,.(]{1,3}(?:(?:the|den|der|el|le|dia|día|of|on|de la|da) )?")
DEADLINE = words(
    r"by|before|due|deadline|until|till|no later than|within|expir\w+|closes|eod|cob|eow",
    r"antes d[eoa]l?|hasta|venc\w+|l[ií]mite|plazo|a más tardar|para el|para (?=mañana|hoy|amanhã|hoje)\w+"
    r"|caduca",
    r"bis|fällig\w*|spätestens|\w*frist|innerhalb|binnen|zahlungsziel",
    r"avant|d'ici|échéance|au plus tard|jusqu'(?:au|à)|sous|pour (?=le \d|demain|\w+di\b)\w+|até|prazo",
)
NO_DEADLINE = re.compile(
    r"due to|by the way|até (?:logo|breve|mais)|hasta (?:luego|pronto)|bis (?:bald|dann)"
)


class Kind(IntEnum):
    """How a day is named, the most exact first."""

    DATE = 0
    ORDINAL = 1
    NEAR = 2
    WEEKDAY = 3
    SPAN = 4  # "next week" or "in 10 days": its last day


@dataclass(frozen=True)
class Day:
    """A day where it stands in a text, with its likeliest reading first."""

    start: int
    end: int
    readings: tuple[date, ...]
    kind: Kind


def find_days(text: str, sent: date) -> list[date]:
    """Every day that the text can mean, the likeliest reading of the most exact mention first."""
    mentions = sorted(find_mentions(lowered(text), sent), key=lambda day: day.kind)
    return [reading for day in mentions for reading in day.readings]


def find_mentions(text: str, sent: date) -> list[Day]:
    """In the order of the `lowered` text. "Friday, March 20" is one mention."""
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
    if other.kind == Kind.WEEKDAY:  # it tells 3 April from March 4
        readings = tuple(sorted(readings, key=lambda day: day.weekday() != other.readings[0].weekday()))
    return Day(first.start, max(first.end, second.end), readings, exact.kind)


def written_dates(text: str, sent: date) -> Iterator[Day]:
    taken = set()
    for found in DATE.finditer(text):
        if found["iso"]:
            year, month, day = found["iso"].split("-")
            days = calendar_day(int(day), int(month), year, sent)
        elif found["month"]:
            if found["month"] in UNSURE_MONTHS and not (found["year"] or " de " in found[0]):
                continue
            taken.add(found.start("month"))
            days = calendar_day(int(found["day"]), MONTHS[found["month"]], found["year"], sent)
            opens = RANGE_FROM.search(text, max(0, found.start() - 16), found.start())
            if opens and days and 0 < int(opens[1]) < days[0].day:
                yield Day(opens.start(), opens.start(2), (days[0].replace(day=int(opens[1])),), Kind.DATE)
        else:
            days = numeric_date(found, text, sent)
        yield Day(*found.span(), tuple(days), Kind.DATE)
    for found in MONTH_FIRST.finditer(text):
        if found[1] in MONTHS and found[1] not in UNSURE_MONTHS and found.start() not in taken:
            days = calendar_day(int(found[2]), MONTHS[found[1]], found[3], sent)
            yield Day(*found.span(), tuple(days), Kind.DATE)
            if (closes := RANGE_TO.match(text, found.end())) and int(closes[1]) > int(found[2]):
                days = calendar_day(int(closes[1]), MONTHS[found[1]], found[3], sent)
                yield Day(*closes.span(1), tuple(days), Kind.DATE)
    for found in ORDINAL.finditer(text):
        yield Day(*found.span(), day_of_month(int(found[1] or found[2] or found[3]), sent), Kind.ORDINAL)


def numeric_date(found: re.Match[str], text: str, sent: date) -> list[date]:
    first, second, year = int(found["first"]), int(found["second"]), found["number"]
    if not year and (found["mark"] == "-" or found[0] in ("24/7", "1/2")):
        return []
    if found["mark"] == ".":
        is_time = not year and follows(BEFORE_NUMBER, text, found.start())
        return calendar_day(first, second, year, sent) if (year or found["dot"]) and not is_time else []
    either = calendar_day(first, second, year, sent) + calendar_day(second, first, year, sent)
    # 03/04 is March or April; mail mostly speaks of what is soon.
    return sorted(either, key=lambda day: abs(day - sent) * (6 if day < sent else 1))


def calendar_day(day: int, month: int, year: str | None, sent: date) -> list[date]:
    """The date, if there is one. Without a year it lies from three months back to nine ahead."""
    candidates = []
    for number in [2000 + int(year) % 100] if year else range(sent.year - 1, sent.year + 2):
        with suppress(ValueError):
            candidates.append(date(number, month, day))
    return [found for found in candidates if year or (sent - found).days <= 90][:1]


def day_of_month(day: int, sent: date) -> tuple[date, ...]:
    month = sent.month if day >= sent.day else sent.month % 12 + 1
    return tuple(calendar_day(day, month, None, sent) + calendar_day(day, month % 12 + 1, None, sent))


def weekdays(text: str, sent: date) -> Iterator[Day]:
    week = timedelta(days=7)
    for found in WEEKDAY.finditer(text):
        start, end = found.start(), found.end(2 if found[2] else 1)
        is_sure = found[1] not in UNSURE_WEEKDAYS or found[2] or BEFORE_TIME.match(text, end)
        if not is_sure and not follows(BEFORE_WEEKDAY, text, start):
            continue
        weekday = WEEKDAYS[found[1]]
        this_week = sent + timedelta(days=weekday - sent.weekday())
        coming = this_week if this_week > sent else this_week + week
        numbered = [day for day in day_of_month(int(found[3] or 0), sent) if day.weekday() == weekday]
        if numbered:
            yield Day(start, found.end(), (numbered[0],), Kind.ORDINAL)
            continue
        days: tuple[date, ...] = (coming, coming + week, *([sent] if this_week == sent else []))
        if follows(LAST, text, start) or LAST_AFTER.match(text, end):
            days = (this_week if this_week < sent else this_week - week,)
        elif IN_NEXT_WEEK.search(text, max(0, start - 30), end + 30):
            days = (this_week + week,)
        elif follows(NEXT, text, start):
            days = (this_week + week, coming)
        yield Day(start, end, days, Kind.WEEKDAY)


def relative_days(text: str, sent: date) -> Iterator[Day]:
    for found in NEAR.finditer(text):
        yield Day(*found.span(), (sent + timedelta(days=2 if found[1] else bool(found[2])),), Kind.NEAR)
    for found in SPAN.finditer(text):
        yield Day(*found.span(), (end_of_span(found, sent),), Kind.SPAN)


def end_of_span(found: re.Match[str], sent: date) -> date:
    friday = sent + timedelta(days=4 - sent.weekday())
    if found["count"]:
        count = COUNTS.get(found["count"]) or int(found["count"])
        if found["working"] or found["weekdays"]:
            weekday = min(sent.weekday(), 4)
            count += 2 * ((weekday + count) // 5) - (sent.weekday() - weekday)
        return sent + timedelta(
            days=count * 7 if found["weeks"] else count // 24 if found["hours"] else count
        )
    if found["month"] or found["named"]:
        named = calendar_day(28, MONTHS[found["named"]], None, sent) if found["named"] else []
        return month_bounds(named[0] if named else sent)[1]
    if found["next"]:
        return friday + timedelta(days=7)
    if found["week"]:
        return max(friday, sent)
    return friday + timedelta(days=2) if found["weekend"] else sent


def find_deadline(sentences: list[str], sent: date) -> date | None:
    """The first day that a word such as "by" or "due" introduces."""
    for text in map(lowered, sentences):
        cues = [cue for cue in DEADLINE.finditer(text) if not NO_DEADLINE.match(text, cue.start())][:20]
        days = find_mentions(text, sent) if cues else []
        for cue in cues:
            near = [day for day in days if day.end > cue.start() and day.start <= cue.end() + 30]
            # German puts it last: "am 15.03. fällig".
            near = near or [day for day in days if cue[0] == "fällig" and day.start < cue.start()][-1:]
            if near:
                # "By Friday", written on a Friday, is more safely today than in a week.
                return (
                    sent if near[0].kind == Kind.WEEKDAY and sent in near[0].readings else near[0].readings[0]
                )
    return None
