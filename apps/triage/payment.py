from datetime import date
from decimal import Decimal
from typing import Literal, get_args

from pydantic import BaseModel

Direction = Literal["charged", "paid", "due", "refund", "received"]
Kind = Literal["one_time", "subscription", "transfer"]

DIRECTIONS: tuple[Direction, ...] = get_args(Direction)
KINDS: tuple[Kind, ...] = get_args(Kind)


class Payment(BaseModel):
    merchant: str
    amount: Decimal
    currency: str
    direction: Direction | None  # None when the message does not make it clear
    kind: Kind = "one_time"
    due_date: date | None = None
    evidence: str = ""
