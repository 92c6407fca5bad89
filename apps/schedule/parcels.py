"""Finds what a shop's or a carrier's notice says of a parcel."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any

from apps.mail.models import Message
from apps.schedule.journey_markup import name_of
from apps.schedule.models import DeliveryMention
from apps.text.dates import find_days
from apps.text.folding import LINK, fold
from apps.text.lexicon import either, folded_words
from apps.text.references import references_in

Status = DeliveryMention.Status

OPENING, HEAD = 400, 3000
PARCEL = folded_words("deliveries.parcel")
PROBLEM = folded_words("deliveries.problem")
# Of two that one passage has, the earlier holds: what was "delivered to a locker" waits there.
STATUSES = {
    Status.PROBLEM: folded_words("deliveries.problem", "deliveries.exception"),
    Status.READY_FOR_PICKUP: folded_words("deliveries.ready_for_pickup"),
    Status.DELIVERED: folded_words("deliveries.delivered", "deliveries.collected"),
    Status.OUT_FOR_DELIVERY: folded_words("deliveries.out_for_delivery"),
    Status.SHIPPED: folded_words("deliveries.shipped"),
}
COLLECTED, NEGATION = folded_words("deliveries.collected"), folded_words("deliveries.negation")
# A notice also says what would happen if nobody were home.
CONDITION = re.compile(rf"\b(?:{either('deliveries.condition')})\b[^.\n]*")
EXPECTED = folded_words("deliveries.expected")
TRACKING = re.compile(
    rf"\b{either('deliveries.tracking')}(?:[\s.:#-]{{1,4}}{either('terms.number')}\b){{0,2}}[\s.:#(-]{{0,5}}"
    r"((?=[a-z-]{0,6}\d)[a-z\d][a-z\d-]{5,34})\b"
    r"|\b(1z[a-z\d]{16}|[a-z]{2}\d{9}[a-z]{2})\b"  # These are UPS's form and the Universal Postal Union's.
)
CARRIER = re.compile(rf"\b{either('deliveries.carriers')}\b")
SHIPPER = re.compile(
    rf"\b(?i:{either('deliveries.parcel')}) {either('parties.paid_by')} "
    r"([A-Z][\w'’.]*(?: [A-Z&][\w'’.]*){0,3})"
)


@dataclass(frozen=True)
class Parcel:
    shipper: str
    carrier: str
    tracking: str
    order_number: str
    status: str
    expected: date | None
    was_collected: bool
    needs_reader: bool


def find_parcel(message: Message, sent: date) -> Parcel | None:
    text = LINK.sub("", f"{message.subject}\n{message.text[: 2 * HEAD]}")[:HEAD]
    folded = fold(text)
    subject, _, body = folded.partition("\n")
    marked_up: dict[str, Any] = next((x for x in message.markup if "ParcelDelivery" in str(x["@type"])), {})
    if not (marked_up or PARCEL.search(folded, 0, len(subject) + OPENING)):
        return None
    opening = CONDITION.sub("", body[:OPENING])
    said = [*statuses_in(subject), *statuses_in(opening)]
    if not (marked_up or said):
        return None
    numbered = TRACKING.search(folded)
    tracking = name_of(marked_up.get("trackingNumber")) or (numbered[1] or numbered[2] if numbered else "")
    order_number = references_in(folded).get("order", "")
    status = said[0] if said else Status.SHIPPED
    # A subject may call it delivered while it waits in a locker.
    if status == Status.DELIVERED and Status.READY_FOR_PICKUP in said:
        status = Status.READY_FOR_PICKUP
    carrier, shipper = CARRIER.search(f"{message.sender}\n{text}"), SHIPPER.search(text)
    own_name = "" if CARRIER.search(message.sender) or "@" in message.sender else message.sender
    return Parcel(
        shipper=(shipper[1].partition(". ")[0].rstrip(".") if shipper else own_name)[:80],
        carrier=name_of(marked_up.get("carrier") or marked_up.get("provider"))
        or (carrier[0] if carrier else ""),
        tracking=tracking.upper(),
        order_number=order_number,
        status=status,
        expected=expected_day(status, text, marked_up, sent),
        was_collected=status == Status.DELIVERED and any(map(COLLECTED.search, (subject, opening))),
        needs_reader=status == Status.READY_FOR_PICKUP
        or (status == Status.PROBLEM and bool(PROBLEM.search(f"{subject}\n{opening}"))),
    )


def statuses_in(passage: str) -> list[DeliveryMention.Status]:
    """Returns the statuses that a passage names. A progress bar names every stage, and so says nothing."""
    places = [" ".join(passage.split()), *passage.split("\n")]
    found = [status for status, phrases in STATUSES.items() if any(map(phrases.search, places))]
    arrival = STATUSES[Status.DELIVERED].search(places[0])
    if arrival and NEGATION.search(places[0], max(arrival.start() - 15, 0), arrival.end()):
        found.remove(Status.DELIVERED)
    return [] if {Status.SHIPPED, Status.OUT_FOR_DELIVERY, Status.DELIVERED} <= set(found) else found


def expected_day(status: str, text: str, marked_up: dict[str, Any], sent: date) -> date | None:
    if status != Status.SHIPPED:
        return sent if status == Status.OUT_FOR_DELIVERY else None
    stated = [str(marked_up.get("expectedArrivalUntil", ""))[:10]]
    stated += [text[cue.start() : cue.end() + 50] for cue in EXPECTED.finditer(fold(text))][:4]
    return next((day for passage in stated for day in find_days(passage, sent) if day >= sent), None)
