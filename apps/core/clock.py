"""Provides time zone and calendar helpers, and the time window that a briefing covers."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from apps.core.errors import UsageProblem


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name.strip())
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageProblem(f"{name!r} is not a time zone; use a name such as Europe/Berlin.") from None


def midnight(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day, time.min, zone)


def month_bounds(day: date) -> tuple[date, date]:
    first = day.replace(day=1)
    return first, (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)


def previous_month_bounds(day: date) -> tuple[date, date]:
    return month_bounds(day.replace(day=1) - timedelta(days=1))


@dataclass(frozen=True)
class Window:
    """Holds the stretch of mail that a briefing covers. `until` is the briefing's clock."""

    since: datetime
    until: datetime
    zone: ZoneInfo

    @property
    def today(self) -> date:
        return self.day_of(self.until)

    @property
    def yesterday(self) -> datetime:
        """Returns when yesterday began."""
        return midnight(self.today - timedelta(days=1), self.zone)

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def iso(self, moment: datetime) -> str:
        return moment.astimezone(self.zone).isoformat(timespec="seconds")
