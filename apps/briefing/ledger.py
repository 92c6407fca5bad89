from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property

from apps.briefing.money import OUTFLOWS, Line
from apps.core.clock import Window
from apps.triage.models import Verdict
from apps.triage.payment import Payment

REMINDER_DAYS = 20  # an equal bill that comes later than this is the next month's


@dataclass
class Ledger:
    lines: list[Line] = field(default_factory=list)
    paid_bills: set[int] = field(default_factory=set)  # message ids

    @cached_property
    def unpaid_bills(self) -> set[int]:
        return {pk for line in self.lines if line.payment.direction == "due" for pk in line.messages}


def build_ledger(verdicts: Iterable[Verdict], window: Window) -> Ledger:
    """The window's payments and every unpaid bill, from verdicts in order of arrival.

    A reminder joins its bill, and a payment of the same amount to the same sender settles it.
    """
    ledger = Ledger()
    unpaid: dict[tuple[str, Decimal, str], list[Line]] = defaultdict(list)
    for verdict in verdicts:
        if not (payment := verdict.found_payment()):
            continue
        day = window.day_of(verdict.message.received_at)
        bills = unpaid[verdict.message.party, payment.amount, payment.currency]
        if bills and payment.direction in OUTFLOWS:
            bill = bills.pop(0)
            ledger.paid_bills.update(bill.messages)
            bill.payment, bill.day, bill.messages = payment, day, [*bill.messages, verdict.pk]
        elif bills and payment.direction == "due" and is_reminder(bills[-1], payment, day):
            bills[-1].messages.append(verdict.pk)
        else:
            ledger.lines.append(Line(payment, day, [verdict.pk]))
            if payment.direction == "due":
                bills.append(ledger.lines[-1])
    first_day = window.day_of(window.since)
    ledger.lines = [line for line in ledger.lines if line.day >= first_day or line.payment.direction == "due"]
    return ledger


def is_reminder(bill: Line, payment: Payment, day: date) -> bool:
    if bill.payment.due_date and payment.due_date:
        return bill.payment.due_date == payment.due_date
    return (day - bill.day).days <= REMINDER_DAYS
