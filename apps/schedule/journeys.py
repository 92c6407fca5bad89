"""Finds booked flights, trains, buses and hotel stays in a message's markup, calendar part or text."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from apps.core.text import one_line
from apps.mail.models import Message
from apps.schedule.calendar_parts import events_of
from apps.schedule.journey_markup import STAY, from_markup
from apps.schedule.meeting import Meeting
from apps.schedule.prose_lines import ProseLine, day_nearby, is_called_off, lines_of
from apps.schedule.slots import FORMERLY
from apps.text.dates import COUNTS, Day
from apps.text.folding import lowered
from apps.text.lexicon import either, follows, words
from apps.text.times import Clock, find_zone

MOST_LEGS = 8
OPENING = 1200
FLIGHT = words("journeys.flight")
TRAIN = words("journeys.train")
BUS = words("journeys.bus")
LODGING = words("journeys.lodging")
BOOKED = words("journeys.booked")
ADVERTISING = words("journeys.advertising")
REFERENCE = words("journeys.reference")
SOMEONES_OWN = words("journeys.someones_own")
LEG_TITLE = re.compile(
    rf"\W*(?:{either('journeys.ride_title')}(?: {either('journeys.direction')}\b|:| [a-z]{{0,3}} ?\d)"
    rf"|(?P<stay>{either('journeys.stay_title')}))"
)
SERVICE = re.compile(r"\b((?:ICE|IC|EC|TGV|AVE|[A-Z]{2}|[A-Z]\d|\d[A-Z]) ?\d{2,5})\b(?![:.,/-]\d)")
NOT_A_SERVICE = ("AM", "PM")
ROUTE = re.compile(r"\b([A-Z]{3})\)? ?(?:to|-|–|→|->|>) ?(?:[\w ]{3,20}\()?([A-Z]{3})\b")
TO_NEXT_STOP = re.compile(rf"[\w ]{{0,30}}(?: - |→| {either('journeys.next_stop')} )[\w ]{{0,30}}\d[:h]\d\d")
DEPARTS = words("journeys.departs")
ARRIVES = words("journeys.arrives")
ASIDE = words("journeys.aside")
NIGHTS = re.compile(rf"\b(\d\d?|{'|'.join(COUNTS)}) {either('journeys.nights')}\b")
CHECK_IN = words("journeys.check_in")
CHECK_OUT = words("journeys.check_out")
FROM_TO = re.compile(rf" ?(?:-|{either('dates.range')}) ?")


def find_journeys(message: Message, zone: ZoneInfo) -> list[Meeting]:
    legs = from_markup(message.markup, zone) or from_calendar(message, zone) or from_prose(message, zone)
    return legs[:MOST_LEGS]


def is_leg(event: Meeting) -> bool:
    """Tells whether a calendar event is a journey."""
    return bool(
        LEG_TITLE.match(lowered(event.title)) or (SERVICE.search(event.title) and ROUTE.search(event.title))
    )


def from_calendar(message: Message, zone: ZoneInfo) -> list[Meeting]:
    legs = list(filter(is_leg, events_of(message, zone)))
    for leg in legs:
        kind = LEG_TITLE.match(lowered(leg.title))
        leg.service, leg.rsvp = STAY if kind and kind["stay"] else service_in(leg.title), False
    return legs


def from_prose(message: Message, zone: ZoneInfo) -> list[Meeting]:
    opening = lowered(f"{message.subject}\n{message.text[:OPENING]}")
    if not BOOKED.search(opening) or message.is_auto_reply or SOMEONES_OWN.search(opening):
        return []
    if ADVERTISING.search(lowered(message.subject)) or (
        ADVERTISING.search(opening) and not REFERENCE.search(opening)
    ):
        return []
    lines = lines_of(message, zone)
    noun = ride_of(message, opening)
    legs = rides(noun, lines, zone) if noun else []
    if LODGING.search(opening) or "check-out" in opening:
        legs += stays(message, lines, only_labelled=bool(legs))
    for leg in legs:
        leg.cancelled = any(map(is_called_off, lines[:3]))
    return legs


def ride_of(message: Message, opening: str) -> str | None:
    if FLIGHT.search(opening):
        return "Flight"
    if TRAIN.search(opening):
        return "Train"
    if BUS.search(opening):
        return "Bus"
    # An itinerary may give no more than "XY 123, departs 7:05".
    is_itinerary = (
        DEPARTS.search(opening) and service_in(message.text[:OPENING]) and not LODGING.search(opening)
    )
    return "Flight" if is_itinerary else None


def service_in(text: str) -> str | None:
    names = (name.replace(" ", "") for name in SERVICE.findall(text))
    return next((name for name in names if not name.startswith(NOT_A_SERVICE)), None)


def rides(noun: str, lines: list[ProseLine], zone: ZoneInfo) -> list[Meeting]:
    legs: list[Meeting] = []
    service = route = None
    for index, line in enumerate(lines):
        named = service_in(line.written)
        if legs and named and named != service:
            route = None  # The route was the last leg's.
        service, route = named or service, ROUTE.search(line.written) or route
        for clock in line.clocks[:6] if index or not any(other.clocks for other in lines[1:]) else []:
            role = role_of(clock, lines, index)
            day = role and (line.day_for(clock, line.days) or last_day(lines, index))
            if not day or day.readings[0] < line.sent:
                continue
            stated = find_zone(line.written[clock.start : clock.end + 32])
            moment = datetime.combine(day.readings[0], clock.readings[0], stated or zone)
            if role == "arrival":
                if legs and not legs[-1].end and moment > datetime.fromisoformat(legs[-1].start):
                    legs[-1].end = moment.isoformat()
            elif not any(is_repeat(leg, moment, service) for leg in legs):
                title = " ".join(filter(None, [noun, service, route and f"from {route[1]} to {route[2]}"]))
                title = title if route else f"{title}: {one_line(lines[0].written, 120)}"
                legs.append(Meeting(title=title, start=moment.isoformat(), service=service))
        if len(legs) >= MOST_LEGS:
            break
    return legs


def is_repeat(leg: Meeting, moment: datetime, service: str | None) -> bool:
    start = datetime.fromisoformat(leg.start)
    return start == moment or (start.date() == moment.date() and leg.service == service)


def role_of(clock: Clock, lines: list[ProseLine], index: int) -> str | None:
    """Tells whether a time is a departure or an arrival, by the last telling word before it."""
    line = lines[index]
    if follows(FORMERLY, line.text, clock.start):
        return None
    earlier = [other for other in line.clocks if other.start < clock.start]
    lead = line.text[earlier[-1].end if earlier else 0 : clock.start]
    if not earlier and len(lead) < 25 and index > 1 and not lines[index - 1].clocks:
        lead = f"{lines[index - 1].text} {lead}"  # A label may stand above its value.
    roles = (("departure", DEPARTS), ("arrival", ARRIVES), (None, ASIDE))
    told = [(found.start(), role) for role, pattern in roles for found in pattern.finditer(lead)]
    if told:
        return max(told, key=lambda pair: pair[0])[1]
    if earlier:
        return "arrival" if role_of(earlier[-1], lines, index) == "departure" else None
    names_ride = FLIGHT.search(line.text) or TRAIN.search(line.text) or service_in(line.written)
    return "departure" if names_ride or line.days or TO_NEXT_STOP.match(line.text, clock.end) else None


def last_day(lines: list[ProseLine], index: int) -> Day | None:
    above = (line.days[-1] for line in reversed(lines[max(0, index - 8) : index]) if line.days)
    return next(above, None) or day_nearby(lines, index)


def stays(message: Message, lines: list[ProseLine], only_labelled: bool) -> list[Meeting]:
    if only_labelled and not any("check-out" in line.text for line in lines):
        return []  # Beside a flight, "arrival" and "departure" are the flight's.
    first, last = labelled_day(CHECK_IN, lines), labelled_day(CHECK_OUT, lines)
    for line in [] if first and last else lines[:12]:
        if len(line.days) > 1 and FROM_TO.fullmatch(line.text, line.days[0].end, line.days[1].start):
            first, last = line.days[:2]
    if not first or (last or first).readings[0] < lines[0].sent:
        return []
    end = last.readings[0].isoformat() if last and last.readings[0] > first.readings[0] else None
    if not last and (nights := NIGHTS.search(" ".join(line.text for line in lines[:20]))):
        end = (first.readings[0] + timedelta(days=COUNTS.get(nights[1]) or int(nights[1]))).isoformat()
    title = f"Stay: {one_line(message.subject, 120)}"
    return [Meeting(title=title, start=first.readings[0].isoformat(), end=end, service=STAY)]


def labelled_day(label: re.Pattern[str], lines: list[ProseLine]) -> Day | None:
    for index, line in enumerate(lines):
        if found := label.search(line.text):
            days = [day for day in line.days if day.start >= found.end()]
            if not days and len(line.text) < 25 and index + 1 < len(lines):
                days = lines[index + 1].days
            if days:
                return days[0]
    return None
