"""Finds the reader's booked flights, trains and stays."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from apps.core.text import one_line
from apps.mail.models import Message
from apps.triage.builtin.calendar_parts import events_of
from apps.triage.builtin.dates import COUNTS, Day
from apps.triage.builtin.journey_markup import STAY, from_markup
from apps.triage.builtin.meeting_cues import FORMERLY
from apps.triage.builtin.prose_meetings import is_called_off
from apps.triage.builtin.slots import Line, day_nearby, lines_of
from apps.triage.builtin.times import Clock, find_zone
from apps.triage.builtin.wording import follows, lowered, words
from apps.triage.meeting import Meeting

MOST_LEGS = 8
OPENING = 1200
FLIGHT = words(r"flights?|boarding|vuelos?|(?:hin|rück|ab)?flug|vols?|voos?|embarque")
TRAIN = words(r"trains?|rail|tren|zug|ice|tgv|fahrkarte|trem|comboio")
BUS = words(r"bus|autobús|autocar|fernbus|ônibus|autocarro")
LODGING = words(
    r"h[oô]tel|stay|your room|nights?|estancia|noches|habitación|zimmer|chambre|aufenthalt|nächte"
    r"|übernachtung\w*|séjour|nuits|estadia|noites|hospedagem|pousada"
)
BOOKED = words(
    r"your (?:\w+ ){0,2}(?:flight|train|bus|trip|journey|stay|booking|reservation|itinerary|e-?tickets?)"
    r"|boarding pass|your room|flight [a-z\d]{2} ?\d+|(?:booking|reservation|flight"
    r"|trip) (?:is )?(?:confirm\w+|reference|code|number)|confirmation (?:code|number)",
    r"[st]us? (?:vuelo|tren|viaje|reserva|estancia|billetes?|boletos?|pasajes?)|localizador"
    r"|reserva(?:ción)? confirmada",
    r"(?:ihr|dein)e?[nm]? (?:flug|zug|reise|fahrt|buchung|reservierung|aufenthalt|ticket|fahrkarte)"
    r"|buchungs\w+",
    r"(?:votre|vos) (?:vol|train|voyage|trajet|réservation|séjour|(?:e-)?billets?)",
    r"(?:seu|sua) (?:voo|trem|comboio|ônibus|viagem|reserva|estadia|passagem|bilhete)",
)
ADVERTISING = words(
    r"book now|fares? from|from (?:only |just )?[$€£]\d+|\d+ ?% (?:off|de desc\w+|rabatt)|deals?|sale"
    r"|your next \w+|ofertas?|angebote?|jetzt buchen|offres?|promo\w*|price (?:alert|drop)"
)
REFERENCE = words(
    r"confirm\w+|reference|localizador|buchungs\w+|bestätig\w+|référence|check-?in|boarding|seat"
)
SOMEONES_OWN = words(
    r"(?:my|our|mi|nuestro|mein|unser|mon|notre|meu|nosso) (?:flight|train|vuelo|tren|flug|zug|vol|voo)"
)
LEG_TITLE = re.compile(
    r"\W*(?:(?:your )?(?:flight|train|vuelo|tren|flug|zug|vol|voo|trem|comboio)(?: (?:to|from|a|nach|von"
    r"|pour|vers|para)\b|:| [a-z]{0,3} ?\d)|(?P<stay>stay at|hotel:|hotel (?:stay|booking|reservation)"
    r"|check-in at|estancia en|aufenthalt i[mn]|séjour à|estadia))"
)
SERVICE = re.compile(r"\b((?:ICE|IC|EC|TGV|AVE|[A-Z]{2}|[A-Z]\d|\d[A-Z]) ?\d{2,5})\b(?![:.,/-]\d)")
NOT_A_SERVICE = ("AM", "PM")
ROUTE = re.compile(r"\b([A-Z]{3})\)? ?(?:to|-|–|→|->|>) ?(?:[\w ]{3,20}\()?([A-Z]{3})\b")
TO_NEXT_STOP = re.compile(r"[\w ]{0,30}(?: to | - |→| nach )[\w ]{0,30}\d[:h]\d\d")
DEPARTS = words(
    r"depart\w*|dep|leav\w+|sal(?:e|ida|drá)|abflug|abfahrt|ab|départ|part|partida|sai|saída|decola\w*"
)
ARRIVES = words(r"arriv\w+|arr|lands?|llega\w*|ankunft|an|chega\w*")
ASIDE = words(
    r"boarding|opens?|closes?|by|before|until|embarque|embarquement|cierra|abre|öffnet|schließt|bis|avant|até"
)
NIGHTS = re.compile(rf"\b(\d\d?|{'|'.join(COUNTS)}) (?:nights?|noches?|nächte|nuits?|noites?)\b")
CHECK_IN = words(r"check[ -]?in|welcom\w+ you|arriv\w+|entrada|llegada|anreise|chegada")
CHECK_OUT = words(r"check[ -]?out|depart\w*|salida|abreise|départ|saída")
FROM_TO = re.compile(r" ?(?:-|to|until|al|hasta el|bis(?: zum)?|au|a|até) ?")


def find_journeys(message: Message, zone: ZoneInfo) -> list[Meeting]:
    legs = from_markup(message.markup, zone) or from_calendar(message, zone) or from_prose(message, zone)
    return legs[:MOST_LEGS]


def is_leg(event: Meeting) -> bool:
    """Whether a calendar event is a journey."""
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
    lines = lines_of(message.subject, message.text, message.sent_at.astimezone(zone).date())[:80]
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


def rides(noun: str, lines: list[Line], zone: ZoneInfo) -> list[Meeting]:
    legs: list[Meeting] = []
    service = route = None
    for index, line in enumerate(lines):
        named = service_in(line.written)
        if legs and named and named != service:
            route = None  # it was the last leg's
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


def role_of(clock: Clock, lines: list[Line], index: int) -> str | None:
    """Whether a time is a departure or an arrival, by the last telling word before it."""
    line = lines[index]
    if follows(FORMERLY, line.text, clock.start):
        return None
    earlier = [other for other in line.clocks if other.start < clock.start]
    lead = line.text[earlier[-1].end if earlier else 0 : clock.start]
    if not earlier and len(lead) < 25 and index > 1 and not lines[index - 1].clocks:
        lead = f"{lines[index - 1].text} {lead}"  # a label above its value
    roles = (("departure", DEPARTS), ("arrival", ARRIVES), (None, ASIDE))
    told = [(found.start(), role) for role, pattern in roles for found in pattern.finditer(lead)]
    if told:
        return max(told, key=lambda pair: pair[0])[1]
    if earlier:
        return "arrival" if role_of(earlier[-1], lines, index) == "departure" else None
    names_ride = FLIGHT.search(line.text) or TRAIN.search(line.text) or service_in(line.written)
    return "departure" if names_ride or line.days or TO_NEXT_STOP.match(line.text, clock.end) else None


def last_day(lines: list[Line], index: int) -> Day | None:
    above = (line.days[-1] for line in reversed(lines[max(0, index - 8) : index]) if line.days)
    return next(above, None) or day_nearby(lines, index)


def stays(message: Message, lines: list[Line], only_labelled: bool) -> list[Meeting]:
    if only_labelled and not any("check-out" in line.text for line in lines):
        return []  # beside a flight, "arrival" and "departure" are the flight's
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


def labelled_day(label: re.Pattern[str], lines: list[Line]) -> Day | None:
    for index, line in enumerate(lines):
        if found := label.search(line.text):
            days = [day for day in line.days if day.start >= found.end()]
            if not days and len(line.text) < 25 and index + 1 < len(lines):
                days = lines[index + 1].days
            if days:
                return days[0]
    return None
