"""Reads a payment from a message's schema.org Invoice, Order or reservation markup."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

from babel.numbers import is_currency

from apps.mail.models import Message
from apps.money.payment import YEARS, Direction, Payment
from apps.text.amounts import find_amounts, in_minor_units, parse_amount, passage_around

NOT_OWED = re.compile(r"Cancelled|Returned|Problem")  # The text says what became of the money.
# A room or a table is often paid on the day.
PREPAID = ("FlightReservation", "TrainReservation", "BusReservation", "EventReservation")
PLAIN_NUMBER = re.compile(r"\d{1,15}(\.\d{1,3})?")


def from_markup(message: Message) -> Payment | None:
    return next(filter(None, (payment_of(item, message) for item in message.markup)), None)


def payment_of(item: dict[str, Any], message: Message) -> Payment | None:
    kind = str(item["@type"]).rpartition("/")[2]
    status = " ".join(str(item.get(name)) for name in ("paymentStatus", "orderStatus", "reservationStatus"))
    if kind not in ("Invoice", "Order", *PREPAID) or NOT_OWED.search(status):
        return None
    priced = next(filter(None, map(item.get, ("totalPaymentDue", "totalPrice", "priceSpecification"))), item)
    priced = priced if isinstance(priced, dict) else {"price": priced}
    stated = str(priced.get("price") or priced.get("value") or "")
    value = Decimal(stated) if PLAIN_NUMBER.fullmatch(stated) else parse_amount(stated)
    currency = str(priced.get("priceCurrency") or priced.get("currency") or item.get("priceCurrency")).upper()
    if not value or not is_currency(currency):
        return None
    direction: Direction = "due" if kind == "Invoice" else "charged"
    if "PaymentComplete" in status or "PaymentDue" in status:
        direction = "paid" if "PaymentComplete" in status else "due"
    shown = next((amount for amount in find_amounts(message.content) if amount.value == value), None)
    # Each leg or traveller has a reservation of its own, so only the text knows their sum.
    if kind in PREPAID and len(message.markup) > 1:
        return None
    numbers = {"order": item.get("orderNumber") or item.get("reservationNumber")}
    return Payment(
        merchant=seller(item) or message.sender,
        references={name: number.upper() for name, number in numbers.items() if isinstance(number, str)},
        autopay="PaymentAutomaticallyApplied" in status,
        failed="PaymentDeclined" in status,
        amount=in_minor_units(value, currency),
        currency=currency,
        direction=direction,
        due_date=due_date(item) if direction == "due" else None,
        evidence=passage_around(message.content, shown) if shown else f"{kind} total {currency} {value}",
    )


def seller(item: dict[str, Any]) -> str:
    party = item.get("merchant") or item.get("seller") or item.get("provider")
    name = party.get("name") if isinstance(party, dict) else party
    return name[:80] if isinstance(name, str) else ""


def due_date(item: dict[str, Any]) -> date | None:
    with suppress(ValueError):
        day = date.fromisoformat(
            str(item.get("paymentDueDate") or item.get("paymentDue") or item.get("scheduledPaymentDate"))[:10]
        )
        return day if day.year in YEARS else None
    return None
