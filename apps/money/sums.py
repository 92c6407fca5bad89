"""Sums of payments: exact, a block for each currency, and never converted."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from apps.money.payment import DIRECTIONS, INTERNAL_FIELDS, Payment
from apps.runs.models import Json
from apps.text.amounts import in_minor_units

OUTFLOWS = ("charged", "paid")


@dataclass
class Line:
    """One payment of the ledger, and the messages that speak of it."""

    payment: Payment
    day: date
    messages: list[int]
    presumed_paid: bool = False  # an autopay whose date has passed

    def as_json(self) -> Json:
        fields = self.payment.model_dump(mode="json", exclude={"currency", "evidence", *INTERNAL_FIELDS})
        day = self.day.isoformat()
        return {**fields, "date": day, "presumed_paid": self.presumed_paid, "messages": self.messages}


def sum_payments(lines: Iterable[Line]) -> list[Json]:
    by_currency: dict[str, list[Line]] = {}
    for line in sorted(lines, key=lambda line: line.day, reverse=True):
        by_currency.setdefault(line.payment.currency, []).append(line)
    busiest_first = sorted(by_currency, key=lambda currency: (-len(by_currency[currency]), currency))
    return [block(currency, by_currency[currency]) for currency in busiest_first]


def block(currency: str, lines: list[Line]) -> Json:
    def total(*directions: str, transfers: bool = True) -> Decimal:
        payments = (line.payment for line in lines if transfers or line.payment.kind != "transfer")
        return sum((payment.amount for payment in payments if payment.direction in directions), Decimal(0))

    presumed_paid = sum((line.payment.amount for line in lines if line.presumed_paid), Decimal(0))
    totals: dict[str, Decimal] = {
        **{str(direction): total(direction) for direction in DIRECTIONS},
        "spent": total(*OUTFLOWS, transfers=False) - total("refund", transfers=False),
        "outstanding": total("due") - presumed_paid,
        "presumed_paid": presumed_paid,
    }
    return {
        "currency": currency,
        **{name: str(in_minor_units(value, currency)) for name, value in totals.items()},
        "payments": [line.as_json() for line in lines if line.payment.direction],
        # In no total: which way the money went is not guessed.
        "unclear": [line.as_json() for line in lines if not line.payment.direction],
    }
