"""Adds up payments exactly, in one block for each currency and without converting any."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from apps.core.json_types import Internal
from apps.money.payment import OUTFLOWS
from apps.text.amounts import in_minor_units


@dataclass(kw_only=True)
class Line:
    """Holds one payment of the ledger, and the messages that speak of it."""

    merchant: str
    amount: Decimal
    currency: str = ""
    direction: str | None
    kind: str = "one_time"
    due_date: datetime.date | None = None
    date: datetime.date
    presumed_paid: bool = False  # It is an autopay whose date has passed.
    messages: list[int]
    # These say which of its first and its last message's payments it is.
    first_position: Internal[int] = 0
    position: Internal[int] = 0

    @property
    def is_owed(self) -> bool:
        return self.direction == "due" and not self.presumed_paid


@dataclass(kw_only=True)
class CurrencyTotals:
    currency: str
    charged: Decimal
    paid: Decimal
    due: Decimal
    refund: Decimal
    received: Decimal
    spent: Decimal
    outstanding: Decimal
    presumed_paid: Decimal = Decimal(0)
    payments: list[Line]
    unclear: list[Line]  # These are in no total: which way the money went is not guessed.

    @property
    def totals(self) -> dict[str, Decimal]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Decimal)}


def sum_payments(lines: Iterable[Line]) -> list[CurrencyTotals]:
    by_currency: dict[str, list[Line]] = {}
    for line in sorted(lines, key=lambda line: line.date, reverse=True):
        by_currency.setdefault(line.currency, []).append(line)
    busiest_first = sorted(by_currency, key=lambda currency: (-len(by_currency[currency]), currency))
    return [block(currency, by_currency[currency]) for currency in busiest_first]


def block(currency: str, lines: list[Line]) -> CurrencyTotals:
    def total(chosen: Iterable[Line]) -> Decimal:
        return in_minor_units(sum((line.amount for line in chosen), Decimal(0)), currency)

    def flowing(*directions: str, transfers: bool = True) -> Decimal:
        return total(x for x in lines if x.direction in directions and (transfers or x.kind != "transfer"))

    return CurrencyTotals(
        currency=currency,
        charged=flowing("charged"),
        paid=flowing("paid"),
        due=flowing("due"),
        refund=flowing("refund"),
        received=flowing("received"),
        spent=flowing(*OUTFLOWS, transfers=False) - flowing("refund", transfers=False),
        outstanding=total(line for line in lines if line.is_owed),
        presumed_paid=total(line for line in lines if line.presumed_paid),
        payments=[line for line in lines if line.direction],
        unclear=[line for line in lines if not line.direction],
    )
