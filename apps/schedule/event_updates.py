"""Applies moves and cancellations to one event or series, and lists its next dates."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from apps.core.clock import Window
from apps.schedule.meeting import Meeting, day_in, moment_or_day, own_zone
from apps.schedule.occurrences import is_over, occurrences_ahead, starts_at

MOST_OCCURRENCES = 3
HORIZON = timedelta(days=35)  # Beyond this, a series shows only its next occurrence.


@dataclass
class Appointment:
    meeting: Meeting | None = None  # It is None while only single occurrences of a series are known.
    changes: dict[object, Meeting] = field(default_factory=dict)

    def apply_calendar(self, news: Meeting) -> None:
        """Applies a calendar event, unless a later version of it is already known."""
        if news.occurrence:
            place = moment_or_day(news.occurrence)
            if place not in self.changes or version(news) >= version(self.changes[place]):
                self.changes[place] = news
        elif not self.meeting or not self.meeting.uid or version(news) >= version(self.meeting):
            self.meeting = news

    def apply_prose(self, news: Meeting, zone: ZoneInfo, *, is_journey: bool) -> None:
        known = self.meeting
        if known and known.is_series:
            if news.cancelled or news.moved_from:
                place = news.moved_from or news.start
                update = {"occurrence": place, "sequence": known.sequence, "title": known.title}
                self.changes[moment_or_day(place)] = news.model_copy(update=update)
        elif known and (known.uid or starts_at(known, zone) == starts_at(news, zone)):
            # A reminder says less than the booking did, and a proposal does not move a calendar's event.
            update = {"cancelled": news.cancelled, "rsvp": known.rsvp if known.uid else news.rsvp}
            update |= {
                name: getattr(known, name) or getattr(news, name) for name in ("end", "location", "link")
            }
            if starts_at(known, zone) != starts_at(news, zone) and not news.cancelled:
                is_moved = is_journey or ((news.moved or news.moved_from) and not news.rsvp)
                update = {"start": news.start, "end": news.end} if is_moved else {}
            self.meeting = known.model_copy(update=update)
        elif known:
            kept = {name: getattr(news, name) or getattr(known, name) for name in ("location", "link")}
            self.meeting = news.model_copy(
                update={**kept, **({"title": known.title} if known.service or news.moved else {})}
            )
        else:
            self.meeting = news

    def ahead(self, window: Window) -> list[Meeting]:
        series = self.meeting
        if series and series.cancelled:
            return []
        if series and not series.is_series:
            return [] if is_over(series, window) else [series]
        # A series that is planned anew drops the changes to its old plan.
        changes = [
            c for c in self.changes.values() if not series or c.sequence >= series.sequence or fits(c, series)
        ]
        singles = [c for c in changes if not c.cancelled and not is_over(c, window)]
        if series:
            singles += islice(self.unchanged(series, changes, window), MOST_OCCURRENCES)
        singles.sort(key=lambda single: starts_at(single, window.zone))
        soon = [s for s in singles[1:MOST_OCCURRENCES] if starts_at(s, window.zone) < window.until + HORIZON]
        return singles[:1] + soon

    def unchanged(self, series: Meeting, changes: list[Meeting], window: Window) -> Iterator[Meeting]:
        zone = own_zone(series)
        changed = {place_of(change, series): change for change in changes}
        onward = sorted((day for day, change in changed.items() if change.onward), reverse=True)
        for single in occurrences_ahead(series, window):
            day = day_in(single.start, zone)
            ruling = next((changed[since] for since in onward if since <= day), None)
            if ruling and ruling.cancelled:
                return
            if day not in changed:
                yield shifted(single, ruling) if ruling else single


def version(meeting: Meeting) -> tuple[int, str]:
    return meeting.sequence, meeting.stamp


def place_of(single: Meeting, series: Meeting | None) -> date:
    """Returns the day that an occurrence has in its series, wherever it was moved."""
    written = single.occurrence or single.start
    zone = series and own_zone(series)
    return day_in(written, zone) if zone else date.fromisoformat(written[:10])


def fits(change: Meeting, series: Meeting) -> bool:
    """Tells whether it replaces an occurrence at the time of day that the series has now."""
    zone = own_zone(series)
    clocks = [moment_or_day(iso) for iso in (change.occurrence or change.start, series.start)]
    return len({c.astimezone(zone).time() if isinstance(c, datetime) else None for c in clocks}) == 1


def shifted(single: Meeting, ruling: Meeting) -> Meeting:
    """Returns the occurrence as a change to "this and all following" leaves it."""
    old, new = moment_or_day(ruling.occurrence or ruling.start), moment_or_day(ruling.start)
    if type(old) is not type(new):
        return single
    start = moment_or_day(single.start) + (new - old)
    end = (start + (moment_or_day(ruling.end) - new)).isoformat() if ruling.end else None
    return ruling.model_copy(update={"start": start.isoformat(), "end": end, "occurrence": single.occurrence})
