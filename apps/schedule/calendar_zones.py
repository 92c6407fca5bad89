"""Turns an iCalendar TZID into a time zone."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from apps.schedule.ical import Component, wall_clock
from apps.schedule.recurrence import read_rule

OFFSET = re.compile(r"([+-])([01]\d):?([0-5]\d)")
MOST_OBSERVANCES = 12


@cache
def zone_names() -> dict[str, str]:
    names = {name: name for name in available_timezones()} | WINDOWS_TO_OLSON
    return {alias.lower(): name for alias, name in names.items() if name in names}


@cache
def world_zones() -> list[ZoneInfo]:
    # Where zones keep the same clock, the first stands for them all.
    usual = ("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles", "Europe/Berlin")
    return [ZoneInfo(name) for name in (*usual, *WINDOWS_TO_OLSON.values()) if name.lower() in zone_names()]


def zone_of(tzid: str, calendar: Component, near: datetime) -> tzinfo | None:
    """Finds the zone by its IANA or Windows name, else by its VTIMEZONE, else by an offset in its name."""
    # A TZID may have a prefix, as "/mozilla.org/20050126_1/Europe/Paris" does.
    for name in (tzid, "/".join(tzid.split("/")[-2:])):
        if known := zone_names().get(name.strip().lower()):
            return ZoneInfo(known)
    for definition in calendar.parts("VTIMEZONE"):
        if definition.text("TZID").strip('"') == tzid and (changes := clock_changes(definition, near.year)):
            return closest_zone(changes, near)
    offset = offset_in(tzid)
    return None if offset is None else timezone(offset)


def offset_in(text: str) -> timedelta | None:
    found = OFFSET.search(text)
    return found and timedelta(hours=int(found[2]), minutes=int(found[3])) * int(f"{found[1]}1")


def clock_changes(definition: Component, year: int) -> list[tuple[datetime, timedelta]]:
    """Returns when each offset begins: for the first time, and in the years around this one."""
    changes = []
    for observance in sorted(definition.children, key=lambda part: part.text("DTSTART"))[-MOST_OBSERVANCES:]:
        if (offset := offset_in(observance.text("TZOFFSETTO"))) is None:
            continue
        first = wall_clock(observance.text("DTSTART") or "16010101")
        changes.append((first, offset))
        if (rule := read_rule(observance.text("RRULE"), first.date())) and rule.frequency == "YEARLY":
            days = [day for near in range(year - 1, year + 2) for day in rule.days_in(near)[:1]]
            days = [day for day in days if day > rule.first and f"{day:%Y%m%d}" <= (rule.until or "9")]
            changes += [(datetime.combine(day, first.time()), offset) for day in days]
    return sorted(changes)


def closest_zone(changes: list[tuple[datetime, timedelta]], near: datetime) -> tzinfo:
    """Returns a real zone that keeps this clock, so that a series can be stored with a zone's name alone."""

    def offset_at(moment: datetime) -> timedelta:
        return next((offset for begins, offset in reversed(changes) if begins <= moment), changes[0][1])

    offset = offset_at(near)
    year = [(moment, offset_at(moment)) for moment in (near + timedelta(weeks=week) for week in range(52))]
    agreeing = [zone for zone in world_zones() if zone.utcoffset(near) == offset]
    if not agreeing:
        return timezone(offset)
    return max(agreeing, key=lambda zone: sum(zone.utcoffset(moment) == then for moment, then in year))
