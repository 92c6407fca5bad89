"""The payment that a message's schema.org Invoice or Order states."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

from babel.numbers import is_currency

from apps.mail.models import Message
from apps.triage.builtin.amounts import find_amounts, in_minor_units, parse_amount, passage_around
from apps.triage.payment import Direction, Payment

NOT_OWED = re.compile(r"Cancelled|Returned|Problem")  # the text says what became of the money
PLAIN_NUMBER = re.compile(r"\d{1,15}(\.\d{1,3})?")


def from_markup(message: Message) -> Payment | None:
    return next(filter(None, (payment_of(item, message) for item in message.markup)), None)


def payment_of(item: dict[str, Any], message: Message) -> Payment | None:
    kind = str(item["@type"]).rpartition("/")[2]
    status = f"{item.get('paymentStatus')} {item.get('orderStatus')}"
    if kind not in ("Invoice", "Order") or NOT_OWED.search(status):
        return None
    priced = next((p for p in (item.get("totalPaymentDue"), item.get("priceSpecification")) if p), item)
    priced = priced if isinstance(priced, dict) else {"price": priced}
    stated = str(priced.get("price") or priced.get("value") or "")
    value = Decimal(stated) if PLAIN_NUMBER.fullmatch(stated) else parse_amount(stated)
    currency = str(priced.get("priceCurrency") or priced.get("currency") or item.get("priceCurrency")).upper()
    if not value or not is_currency(currency):
        return None
    direction: Direction = "charged" if kind == "Order" else "due"
    if "PaymentComplete" in status or "PaymentDue" in status:
        direction = "paid" if "PaymentComplete" in status else "due"
    shown = next((amount for amount in find_amounts(message.content) if amount.value == value), None)
    return Payment(
        merchant=message.sender,
        amount=in_minor_units(value, currency),
        currency=currency,
        direction=direction,
        due_date=due_date(item) if direction == "due" else None,
        evidence=passage_around(message.content, shown) if shown else f"{kind} total {currency} {value}",
    )


def due_date(item: dict[str, Any]) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(str(item.get("paymentDueDate") or item.get("paymentDue"))[:10])
    return None
