"""Works out when a meeting, or each occurrence of a recurring one, starts and ends."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from heapq import merge
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from apps.core.clock import Window, midnight
from apps.schedule.meeting import Meeting, day_in, moment_or_day, own_zone
from apps.schedule.recurrence import read_rule

MOST_COUNTED = 500  # A series with more occurrences is taken as endless.


def starts_at(meeting: Meeting, zone: ZoneInfo) -> datetime:
    start = moment_or_day(meeting.start)
    return start if isinstance(start, datetime) else midnight(start, zone)


def ends_at(meeting: Meeting, zone: ZoneInfo) -> datetime | None:
    """Returns when it is over, or its last occurrence is. An endless series has no such time."""
    if meeting.is_series:
        if meeting.rule and not re.search("COUNT|UNTIL", meeting.rule.upper()):
            return None
        start = starts_at(meeting, zone)
        singles = list(islice(occurrences_ahead(meeting, Window(start, start, zone)), MOST_COUNTED))
        if len(singles) == MOST_COUNTED:
            return None
        meeting = singles[-1] if singles else meeting
    last = moment_or_day(meeting.end or meeting.start)
    return last if isinstance(last, datetime) else midnight(last + timedelta(days=1), zone)


def is_over(meeting: Meeting, window: Window) -> bool:
    """Tells whether this one occurrence has ended."""
    last = moment_or_day(meeting.end or meeting.start)
    return last < window.until if isinstance(last, datetime) else last < window.today


def occurrences_ahead(series: Meeting, window: Window) -> Iterator[Meeting]:
    """Yields the coming occurrences in order, each as a single meeting that names its place in the series."""
    first, zone = moment_or_day(series.start), own_zone(series)
    length = moment_or_day(series.end) - first if series.end else timedelta()
    skipped = {day_in(iso, zone or UTC) for iso in series.skipped}
    since = window.today - timedelta(days=min(length.days, 31) + 2)
    listed = sorted({series.start, *series.added}, key=lambda iso: day_in(iso, zone or UTC))
    added = [start for start in map(moment_or_day, listed) if type(start) is type(first)]
    for start in merge(by_rule(series, since), sorted(added)):
        day = day_in(start.isoformat(), zone)
        if day < since or day in skipped:
            continue
        skipped.add(day)  # The rule and the list may both name it.
        end = (start + length).isoformat() if length else None
        single: dict[str, object] = {
            "start": start.isoformat(),
            "end": end,
            "occurrence": start.isoformat(),
            "rule": None,
            "added": [],
        }
        if not is_over(occurrence := series.model_copy(update=single), window):
            yield occurrence


def by_rule(series: Meeting, since: date) -> Iterator[date]:
    first, zone = moment_or_day(series.start), own_zone(series)
    if not (rule := read_rule(series.rule or "", day_in(series.start, zone))):
        return iter(())
    starts = rule.days(since)
    if isinstance(first, datetime):
        starts = (datetime.combine(day, first.astimezone(zone).time(), zone) for day in starts)

    def is_in_time(start: date) -> bool:
        if isinstance(start, datetime) and rule.until.endswith("Z"):
            start = start.astimezone(UTC)
        return f"{start:%Y%m%dT%H%M%S}"[: len(rule.until)] <= rule.until

    return takewhile(is_in_time, starts)
