"""Joins the messages that speak of one meeting or journey."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import islice

from apps.core.clock import Window
from apps.mail.models import Message
from apps.schedule.meeting import Meeting, day_in, moment_or_day, own_zone
from apps.schedule.occurrences import is_over, occurrences_ahead, starts_at

MOST_OCCURRENCES = 3
HORIZON = timedelta(days=35)  # beyond it a series shows only its next occurrence


@dataclass
class Appointment:
    kind: str
    name: str  # its UID, or else its first message; a reschedule leaves it alone
    meeting: Meeting | None = None  # None while only single occurrences of a series are known
    changes: dict[object, Meeting] = field(default_factory=dict)
    messages: list[int] = field(default_factory=list)

    def hear(self, news: Meeting) -> None:
        """Takes a calendar's word unless it already has a later one."""
        if news.occurrence:
            place = moment_or_day(news.occurrence)
            if place not in self.changes or version(news) >= version(self.changes[place]):
                self.changes[place] = news
        elif not self.meeting or not self.meeting.uid or version(news) >= version(self.meeting):
            self.meeting = news

    def hear_prose(self, news: Meeting, window: Window) -> None:
        known = self.meeting
        if known and known.is_series:
            if news.cancelled or news.moved_from:
                place = news.moved_from or news.start
                update = {"occurrence": place, "sequence": known.sequence, "title": known.title}
                self.changes[moment_or_day(place)] = news.model_copy(update=update)
        elif known and (known.uid or starts_at(known, window) == starts_at(news, window)):
            # A reminder says less than the booking did, and a proposal does not move a calendar's event.
            update = {"cancelled": news.cancelled, "rsvp": known.rsvp if known.uid else news.rsvp}
            update |= {
                name: getattr(known, name) or getattr(news, name) for name in ("end", "location", "link")
            }
            if starts_at(known, window) != starts_at(news, window) and not news.cancelled:
                is_moved = self.kind == "travel" or (news.moved_from and not news.rsvp)
                update = {"start": news.start, "end": news.end} if is_moved else {}
            self.meeting = known.model_copy(update=update)
        elif known:
            kept = {name: getattr(news, name) or getattr(known, name) for name in ("location", "link")}
            self.meeting = news.model_copy(
                update={**kept, **({"title": known.title} if known.service else {})}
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
        singles.sort(key=lambda single: starts_at(single, window))
        soon = [s for s in singles[1:MOST_OCCURRENCES] if starts_at(s, window) < window.until + HORIZON]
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
    """The day that an occurrence has in its series, wherever it was moved."""
    written = single.occurrence or single.start
    zone = series and own_zone(series)
    return day_in(written, zone) if zone else date.fromisoformat(written[:10])


def fits(change: Meeting, series: Meeting) -> bool:
    """Whether it replaces an occurrence at the time of day that the series has now."""
    zone = own_zone(series)
    clocks = [moment_or_day(iso) for iso in (change.occurrence or change.start, series.start)]
    return len({c.astimezone(zone).time() if isinstance(c, datetime) else None for c in clocks}) == 1


def shifted(single: Meeting, ruling: Meeting) -> Meeting:
    """As a change to "this and all following" leaves it."""
    old, new = moment_or_day(ruling.occurrence or ruling.start), moment_or_day(ruling.start)
    if type(old) is not type(new):
        return single
    start = moment_or_day(single.start) + (new - old)
    end = (start + (moment_or_day(ruling.end) - new)).isoformat() if ruling.end else None
    return ruling.model_copy(update={"start": start.isoformat(), "end": end, "occurrence": single.occurrence})


class Diary:
    """Appointments, from messages added in order of arrival."""

    def __init__(self, window: Window) -> None:
        self.window = window
        self.appointments: list[Appointment] = []
        self.known_as: dict[object, Appointment] = {}

    def add(self, kind: str, news: Meeting, message: Message, number: int = 0) -> None:
        candidates = (self.known_as.get((kind, name)) for name in self.sought(kind, news, message))
        appointment = next((a for a in candidates if a and self.may_be(a, news, message)), None)
        if not appointment:
            self.appointments.append(
                appointment := Appointment(kind, news.uid or f"{message.identity}/{number}")
            )
        if news.uid:
            appointment.hear(news)
        else:
            appointment.hear_prose(news, self.window)
        if message.pk not in appointment.messages[-1:]:
            appointment.messages.append(message.pk)
        names = [
            *self.names(kind, news, message),
            ("day", message.party, day_in(news.start, self.window.zone)),
        ]
        if news.is_series:
            for single in islice(occurrences_ahead(news, self.window), MOST_OCCURRENCES):
                names += self.names(kind, single, message)
                names.append(("day", message.party, day_in(single.start, self.window.zone)))
        self.known_as.update({(kind, name): appointment for name in names})

    def names(self, kind: str, news: Meeting, message: Message) -> list[object]:
        start = moment_or_day(news.start)
        names: list[object] = [("uid", news.uid)] if news.uid else []
        if kind == "meeting":
            return [*names, (message.party, start), ("thread", message.thread)]
        # An agency books what the airline reminds of, and nobody takes off twice at once.
        return [*names, (news.service or message.party, news.start[:10]), start]

    def sought(self, kind: str, news: Meeting, message: Message) -> list[object]:
        names = self.names(kind, news, message)
        former = news.moved_from or (news.start if news.cancelled else None)
        if former and not news.uid:
            moment = moment_or_day(former)
            names.insert(
                0, (message.party, moment) if isinstance(moment, datetime) else ("day", message.party, moment)
            )
        return names

    def may_be(self, appointment: Appointment, news: Meeting, message: Message) -> bool:
        known = appointment.meeting or next(iter(appointment.changes.values()))
        if known.uid and news.uid:
            return known.uid == news.uid
        if appointment.kind == "travel":
            return message.pk not in appointment.messages
        if known.is_series or news.moved_from:
            return True
        if news.cancelled:
            return day_in(known.start, self.window.zone) == day_in(news.start, self.window.zone)
        same_start = starts_at(known, self.window) == starts_at(news, self.window)
        # A thread that goes on after its meeting was held is about the next one.
        return same_start or (starts_at(known, self.window) > message.sent_at and not known.uid)
