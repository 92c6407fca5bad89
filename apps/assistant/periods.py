"""Parses the date range in an English question, such as "last month" or "since July"."""

import calendar
import re
from contextlib import suppress
from datetime import date, timedelta

from apps.core.clock import month_bounds, previous_month_bounds

Period = tuple[date, date]  # These are its first day and its last.
LONGEST = 6  # This counts words.
# Only English names count, since another language's month may be a merchant here.
MONTHS = {name.lower(): n for n in range(1, 13) for name in (calendar.month_name[n], calendar.month_abbr[n])}
WEEKDAYS = {name.lower(): n for n in range(7) for name in (calendar.day_name[n], calendar.day_abbr[n])}
LEAD_IN = re.compile(r"^(?:on|at|to|for|with|from) ")
SPAN_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
SPAN = re.compile(r"(?:the )?(last|past|next) (\d{1,3}) (day|week|month|year)s?")
DAY = r"(\d\d?)(?:st|nd|rd|th)?\b"
CALENDAR = re.compile(rf"(?:{DAY} )?([a-z]+)(?: {DAY})?(?: (20\d\d))?")


def split_period(text: str, today: date, *, ahead: bool) -> tuple[str, Period | None]:
    """Takes the longest period off the end of the text or its start, and returns what is left with it."""
    words = text.split()
    for count in range(min(len(words), LONGEST), 0, -1):
        if period := period_in(" ".join(words[-count:]), today, ahead=ahead):
            return " ".join(words[:-count]), period
        rest = " ".join(words[count:])
        if LEAD_IN.match(rest) and (period := period_in(" ".join(words[:count]), today, ahead=ahead)):
            return rest, period
    return text, None


def period_in(text: str, today: date, *, ahead: bool) -> Period | None:
    """Returns the first and last day that the text names, or None.

    A weekday, or a month without its year, is the next one if `ahead` is set, and else the last one.
    """
    if text.startswith("since "):
        start = period_in(text.removeprefix("since "), today, ahead=False)
        return start and (start[0], today)
    text = re.sub(r"^(?:in|on|for|during|over|by) ", "", text)
    if span := SPAN.fullmatch(text):
        length = timedelta(days=int(span[2]) * SPAN_DAYS[span[3]])
        return (today, today + length) if span[1] == "next" else (today - length, today)
    if (name := text.removeprefix("this ")) in WEEKDAYS:
        step = (WEEKDAYS[name] - today.weekday()) % 7
        return (today + timedelta(days=step if ahead or not step else step - 7),) * 2
    return named_periods(today).get(text) or calendar_period(text, today, ahead=ahead)


def named_periods(today: date) -> dict[str, Period]:
    def from_monday(first: int, last: int) -> Period:
        monday = today - timedelta(days=today.weekday())
        return monday + timedelta(days=first), monday + timedelta(days=last)

    return {
        "today": (today, today),
        "yesterday": (today - timedelta(days=1),) * 2,
        "tomorrow": (today + timedelta(days=1),) * 2,
        "last week": from_monday(-7, -1),
        "this week": from_monday(0, 6),
        "next week": from_monday(7, 13),
        "last weekend": from_monday(-2, -1),
        "this weekend": from_monday(5, 6),
        "the weekend": from_monday(5, 6),
        "last month": previous_month_bounds(today),
        "this month": month_bounds(today),
        "next month": month_bounds(month_bounds(today)[1] + timedelta(days=1)),
        "last year": whole_year(today.year - 1),
        "this year": whole_year(today.year),
    }


def whole_year(year: int) -> Period:
    return date(year, 1, 1), date(year, 12, 31)


def calendar_period(text: str, today: date, *, ahead: bool) -> Period | None:
    if re.fullmatch(r"20\d\d", text):
        return whole_year(int(text))
    if (parts := CALENDAR.fullmatch(text)) and (month := MONTHS.get(parts[2])):
        nearest = today.year + (month < today.month) if ahead else today.year - (month > today.month)
        first, number = date(int(parts[4] or nearest), month, 1), parts[1] or parts[3]
        with suppress(ValueError):
            return (first.replace(day=int(number)),) * 2 if number else month_bounds(first)
    return None
