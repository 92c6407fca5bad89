"""Parses an iCalendar recurrence rule (RRULE), and lists the days on which it falls.

dateutil walks from the first occurrence, and to the year 9999 for a rule that never matches. This jumps to
the day asked for and gives up after a few years.
"""

import re
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice

WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
PERIODS_SEARCHED = {"DAILY": 1500, "WEEKLY": 300, "MONTHLY": 72, "YEARLY": 12}
SECONDS = {"SECONDLY": 1, "MINUTELY": 60, "HOURLY": 3600}
LAST_YEAR = 2200


@dataclass(frozen=True)
class RecurrenceRule:
    first: date
    frequency: str
    interval: int
    count: int | None
    until: str  # This is UNTIL as it was written.
    week_start: int
    # Each pair holds which one in the month (0 for all), and the weekday.
    weekdays: frozenset[tuple[int, int]]
    month_days: frozenset[int]
    months: frozenset[int]
    positions: frozenset[int]

    def days(self, since: date) -> Iterator[date]:
        """Yields the days from `since` on, within COUNT.

        The caller applies UNTIL, which needs the time of day.
        """
        last = date.max
        # A count that outlasts the search is taken as endless.
        if self.count:
            counted = list(islice(self.uncounted(self.first), self.count))
            last = counted[-1] if len(counted) == self.count else last
        for day in self.uncounted(since):
            if day > last:
                return
            yield day

    def uncounted(self, since: date) -> Iterator[date]:
        if since <= self.first:
            yield self.first
        origin = self.period_of(self.first)
        skipped = max(0, self.period_of(since) - origin) // self.interval
        final = self.period_of(date(LAST_YEAR, 1, 1))
        periods = range(origin + skipped * self.interval, final, self.interval)
        for period in periods[: PERIODS_SEARCHED[self.frequency]]:
            yield from (day for day in self.days_in(period) if day > self.first and day >= since)

    def period_of(self, day: date) -> int:
        return {
            "DAILY": day.toordinal(),
            "WEEKLY": (day.toordinal() - 1 - self.week_start) // 7,
            "MONTHLY": day.year * 12 + day.month - 1,
            "YEARLY": day.year,
        }[self.frequency]

    def days_in(self, period: int) -> list[date]:
        if self.frequency == "DAILY":
            days = [date.fromordinal(period)]
        elif self.frequency == "WEEKLY":
            days = [date.fromordinal(period * 7 + 1 + self.week_start + number) for number in range(7)]
        elif self.frequency == "MONTHLY":
            days = month_of(period // 12, period % 12 + 1)
        else:
            days = [
                day for month in sorted(self.months or [self.first.month]) for day in month_of(period, month)
            ]
        days = list(filter(self.falls_on, days))
        if not self.positions:
            return days
        return [day for index, day in enumerate(days) if {index + 1, index - len(days)} & self.positions]

    def falls_on(self, day: date) -> bool:
        if self.months and day.month not in self.months:
            return False
        if not self.weekdays and not self.month_days:
            if self.frequency == "WEEKLY":
                return day.weekday() == self.first.weekday()
            return self.frequency == "DAILY" or day.day == self.first.day
        if (0, day.weekday()) in self.weekdays and not self.month_days:
            return True
        left = monthrange(day.year, day.month)[1] - day.day
        if self.month_days and not {day.day, -left - 1} & self.month_days:
            return False
        places = (0, (day.day + 6) // 7, -(left // 7) - 1)
        return not self.weekdays or any((place, day.weekday()) in self.weekdays for place in places)


def month_of(year: int, month: int) -> list[date]:
    return [date(year, month, day + 1) for day in range(monthrange(year, month)[1])]


def read_rule(text: str, first: date) -> RecurrenceRule | None:
    parts = dict(part.partition("=")[::2] for part in text.upper().replace(" ", "").split(";"))

    def numbers(name: str) -> list[int]:
        return [int(number) for number in re.findall(r"-?\d{1,9}", parts.get(name, ""))]

    frequency, until = parts.get("FREQ", ""), parts.get("UNTIL", "")
    interval, count = max([1, *numbers("INTERVAL")]), max([0, *numbers("COUNT")])
    if frequency in SECONDS:  # A schedule shows it once a day.
        step = timedelta(seconds=min(interval * SECONDS[frequency], 10**9)) / timedelta(days=1)
        frequency, interval, count = "DAILY", max(1, int(step)), count and int((count - 1) * min(step, 1)) + 1
    if frequency not in PERIODS_SEARCHED:
        return None
    weekdays = re.findall(rf"([+-]?\d\d?)?({'|'.join(WEEKDAYS)})", parts.get("BYDAY", ""))
    return RecurrenceRule(
        first=first,
        frequency=frequency,
        interval=interval,
        count=count or None,
        until=until,
        week_start=WEEKDAYS.index(parts["WKST"]) if parts.get("WKST") in WEEKDAYS else 0,
        weekdays=frozenset((int(place or 0), WEEKDAYS.index(name)) for place, name in weekdays),
        month_days=frozenset(numbers("BYMONTHDAY")),
        months=frozenset(month for month in numbers("BYMONTH") if 1 <= month <= 12),
        positions=frozenset(numbers("BYSETPOS")),
    )
