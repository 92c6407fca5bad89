"""Defines `Payment`, the unsaved form of a payment that was found in a message."""

from datetime import date
from decimal import Decimal
from typing import Literal, get_args

from pydantic import BaseModel

Direction = Literal["charged", "paid", "due", "refund", "received"]
Kind = Literal["one_time", "subscription", "transfer"]
Period = Literal["weekly", "monthly", "quarterly", "yearly"]

DIRECTIONS: tuple[Direction, ...] = get_args(Direction)
KINDS: tuple[Kind, ...] = get_args(Kind)
YEARS = range(1970, 2200)  # Sums with a date outside these could overflow.
OUTFLOWS = ("charged", "paid")


class Payment(BaseModel):
    merchant: str  # This is the other party, which in a bank's alert is the shop.
    amount: Decimal
    currency: str
    direction: Direction | None  # It is None when the message does not make it clear.
    kind: Kind = "one_time"
    due_date: date | None = None
    evidence: str = ""

    # A bare sign can mean any of these. The list is empty if the message settles it.
    possible_currencies: list[str] = []
    references: dict[str, str] = {}  # These are the numbers of its "order", "invoice" and "receipt".
    autopay: bool = False  # It is due, and will be collected without the reader.
    failed: bool = False  # It is due because collecting it did not work.
    via_bank: bool = False  # A bank, card or wallet reports it, not the other party.
    period: Period | None = None
    next_renewal: date | None = None
    other_amount: Decimal | None = None  # The message shows it in another currency too.
    other_currency: str = ""
    is_part: bool = False  # The message calls it a part of a bill.
    remaining: Decimal | None = None  # The message says that so much of the bill is left.
