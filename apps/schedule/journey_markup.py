"""Reads flights, trains, buses and hotel stays from a message's schema.org reservations."""

import re
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from apps.core.text import one_line
from apps.schedule.meeting import Meeting, moment_or_day
from apps.schedule.recurrence import LAST_YEAR

STAY = "stay"
# Each has its noun, the key of its number, and how the keys of its two ends finish.
VEHICLES = {
    "FlightReservation": ("Flight", "flightNumber", "Airport"),
    "TrainReservation": ("Train", "trainNumber", "Station"),
    "BusReservation": ("Bus", "busNumber", "BusStop"),
}


def from_markup(items: list[dict[str, Any]], zone: ZoneInfo) -> list[Meeting]:
    nested = [
        part for item in items for part in as_list(item.get("subReservation")) if isinstance(part, dict)
    ]
    legs = filter(None, (leg_of(item, zone) for item in (*items, *nested)))
    return list({(leg.title, leg.start): leg for leg in legs}.values())  # Each passenger has a reservation.


def leg_of(item: dict[str, Any], zone: ZoneInfo) -> Meeting | None:
    kind = str(item.get("@type")).rpartition("/")[2]
    trip = next((part for part in as_list(item.get("reservationFor")) if isinstance(part, dict)), {})
    if kind == "LodgingReservation":
        start = moment(item.get("checkinTime") or item.get("checkinDate"), zone)
        end = moment(item.get("checkoutTime") or item.get("checkoutDate"), zone)
        # The days are the hotel's own, wherever the reader is.
        start, end = (day.date() if isinstance(day, datetime) else day for day in (start, end))
        place, service = name_of(trip), STAY
        title = f"Stay at {place}" if place else "Stay"
    elif kind in VEHICLES:
        noun, number, stop = VEHICLES[kind]
        start, end = moment(trip.get("departureTime"), zone), moment(trip.get("arrivalTime"), zone)
        place, goal = name_of(trip.get(f"departure{stop}")), name_of(trip.get(f"arrival{stop}"))
        service = re.sub(r"\s", "", name_of(trip.get(number))).upper()
        if service.isdigit() and isinstance(airline := trip.get("airline"), dict):
            service = name_of(airline.get("iataCode")) + service
        title = " ".join(filter(None, [noun, service, place and f"from {place}", goal and f"to {goal}"]))
    else:
        return None
    if not start:
        return None
    return Meeting(
        title=title,
        start=start.isoformat(),
        end=end.isoformat() if end and type(end) is type(start) and end > start else None,
        location=place or None,
        service=service or None,
        cancelled="Cancelled" in str(item.get("reservationStatus")),
    )


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def name_of(thing: Any) -> str:
    name = thing.get("name") or thing.get("iataCode") if isinstance(thing, dict) else thing
    return one_line(str(name), 80) if isinstance(name, str | int) else ""


def moment(value: Any, zone: ZoneInfo) -> datetime | date | None:
    try:
        found = moment_or_day(str(value))
    except ValueError:
        return None
    if isinstance(found, datetime) and not found.tzinfo:
        found = found.replace(tzinfo=zone)
    return found if 1970 <= found.year < LAST_YEAR else None
