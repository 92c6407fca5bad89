"""Tells which known meeting or journey a message speaks of."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from apps.core.clock import Window, midnight
from apps.joins.keys import Keys
from apps.mail.models import Message
from apps.schedule.event_updates import Appointment
from apps.schedule.meeting import Meeting, day_in, moment_or_day
from apps.schedule.models import Kind
from apps.schedule.occurrences import occurrences_ahead, starts_at
from apps.text.topics import topic_words

MOST_TOPIC_WORDS = 8
LATEST_MOVE = timedelta(days=1)  # A meeting may be moved this long after it was missed.


@dataclass
class EventInMessage:
    """Holds what one message says of a meeting or journey."""

    message: Message
    kind: str
    position: int
    plan: Meeting
    zone: ZoneInfo

    @property
    def message_id(self) -> int:
        return self.message.pk

    @property
    def former(self) -> str | None:
        """Returns the time or day of the plan that it changes or calls off, if prose names that."""
        plan = self.plan
        return None if plan.uid else plan.moved_from or (plan.start if plan.cancelled else None)

    @property
    def moves_something(self) -> bool:
        return self.plan.moved and not (self.plan.moved_from or self.plan.cancelled)

    @cached_property
    def topics(self) -> list[list[str]]:
        """Returns the telling words of its title, and those of the sentence that names its time."""
        return [topic_words(text)[:MOST_TOPIC_WORDS] for text in (self.plan.title, self.plan.evidence)]

    def time_key(self, iso: str) -> str:
        moment = moment_or_day(iso)
        return f"{self.kind} {moment.astimezone(UTC) if isinstance(moment, datetime) else moment}"

    @cached_property
    def keys(self) -> Keys:
        """Returns the keys by which it is matched with other reports, the surest first."""
        keys, plan, message = Keys(), self.plan, self.message
        keys.seeks += [f"{self.time_key(self.former)} {message.party}"] if self.former else []
        keys.share(*[f"{self.kind} uid {plan.uid}"] * bool(plan.uid))
        if self.kind == Kind.TRAVEL:
            # An agency books what the airline reminds of, and nobody takes off twice at once.
            keys.share(f"travel {plan.service or message.party} {plan.start[:10]}", self.time_key(plan.start))
        else:
            keys.share(f"{self.time_key(plan.start)} {message.party}", f"thread {message.thread}")
            keys.offers += [f"series {message.party}"] * plan.is_series
            keys.seeks += [f"series {message.party}"] * (not plan.uid)
            words = [f"topic {message.party} {word}" for topic in self.topics for word in topic]
            keys.offers += [*words, f"sender {message.sender_email}"]
            if self.moves_something:
                keys.seeks += words or [f"sender {message.sender_email}"]
        keys.offers.append(f"{self.kind} {day_in(plan.start, self.zone)} {message.party}")
        return keys


@dataclass
class EventBuilder:
    """Holds an event while it is being put together."""

    appointment: Appointment = field(default_factory=Appointment)
    reports: list[EventInMessage] = field(default_factory=list)

    @property
    def plan(self) -> Meeting:
        return self.appointment.meeting or next(iter(self.appointment.changes.values()))


def best_match(candidates: list[EventBuilder], new: EventInMessage) -> EventBuilder | None:
    if named := next((each for each in candidates if is_named(each, new)), None):
        return named
    # Replacing the wrong meeting would hide it, so only the one that fits is moved.
    moved = [each for each in candidates if new.moves_something and may_be_moved(each, new)]
    return moved[0] if len(moved) == 1 else None


def is_named(draft: EventBuilder, new: EventInMessage) -> bool:
    """Tells whether the report names it by its UID, its time or its thread."""
    known, news, zone = draft.plan, new.plan, new.zone
    if known.uid and news.uid:
        return known.uid == news.uid
    if new.kind == Kind.TRAVEL:
        return all(old.message_id != new.message_id for old in draft.reports)
    in_thread = any(old.message.thread == new.message.thread for old in draft.reports)
    if known.is_series:
        return in_thread or falls_on(known, new.former or news.start, zone)
    if news.cancelled:
        return day_in(known.start, zone) == day_in(news.start, zone)
    if news.moved_from or starts_at(known, zone) == starts_at(news, zone):
        return True
    # A thread that goes on after its meeting was held is about the next one.
    is_ahead = starts_at(known, zone) > new.message.sent_at
    return in_thread and is_ahead and (not known.uid or news.moved)


def falls_on(series: Meeting, iso: str, zone: ZoneInfo) -> bool:
    day, named = day_in(iso, zone), moment_or_day(iso)
    start = midnight(day, zone)
    if not (single := next(occurrences_ahead(series, Window(start, start, zone)), None)):
        return False
    return (
        starts_at(single, zone) == named if isinstance(named, datetime) else day_in(single.start, zone) == day
    )


def may_be_moved(draft: EventBuilder, new: EventInMessage) -> bool:
    known = draft.plan
    if known.cancelled or known.is_series or starts_at(known, new.zone) < new.message.sent_at - LATEST_MOVE:
        return False
    words = {word for old in draft.reports for topic in old.topics for word in topic}
    if not any(new.topics):
        return any(old.message.sender_email == new.message.sender_email for old in draft.reports)
    title = set(draft.reports[0].topics[0])
    if len(title) > 1 and any(title.issubset(topic) for topic in new.topics):
        return True
    return any(2 * len(words.intersection(topic)) > len(topic) for topic in new.topics)
