"""Joins what messages say of payments into transactions, and lists those that a window shows."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property

from apps.core.clock import Window
from apps.money.matching import Report, kinship
from apps.money.subscriptions import find_subscriptions
from apps.money.sums import Line
from apps.runs.models import Json

# Only so many of the latest equal payments, and of each one's messages, are compared: time stays linear.
COMPARED = 12


@dataclass
class Ledger:
    lines: list[Line] = field(default_factory=list)
    paid_bills: set[int] = field(default_factory=set)  # message ids
    subscriptions: list[Json] = field(default_factory=list)

    @cached_property
    def unpaid_bills(self) -> set[int]:
        return {pk for line in self.lines if is_owed(line) for pk in line.messages}


@dataclass
class Transaction:
    line: Line
    reports: list[Report]

    @property
    def is_open(self) -> bool:
        return self.line.payment.direction == "due"

    def add(self, new: Report) -> None:
        known, told = self.line.payment, new.payment
        # An order is not yet a payment if its invoice follows.
        reopens = told.failed or (len(self.reports) == 1 and self.reports[0].stage == "order")
        leads = self.is_open or not known.direction or (new.flow == "due" and reopens)
        if leads and self.is_open != (new.flow == "due"):
            self.line.day = new.day
        main, other = (told, known) if leads else (known, told)
        named = other if main.via_bank and not other.via_bank else main
        certain = other if main.possible_currencies and not other.possible_currencies else main
        self.line.payment = main.model_copy(
            update={
                "merchant": named.merchant,
                "via_bank": named.via_bank,
                "currency": certain.currency,
                "possible_currencies": certain.possible_currencies,
                "kind": other.kind if main.kind == "one_time" else main.kind,
                "due_date": main.due_date or other.due_date,
                "autopay": (main.autopay or other.autopay) and not main.failed,
                "period": main.period or other.period,
                "next_renewal": main.next_renewal or other.next_renewal,
            }
        )
        self.line.messages.append(new.pk)
        self.reports.append(new)


def build_ledger(reports: Iterable[Report], window: Window) -> Ledger:
    """The window's payments and every unpaid bill, from reports in order of arrival."""
    ledger, first_day = Ledger(), window.day_of(window.since)
    transactions = joined(reports)
    for transaction in transactions:
        line, own = transaction.line, transaction.reports
        line.presumed_paid = is_collected(line, window.today)
        if not transaction.is_open:
            ledger.paid_bills.update(report.pk for report in own if report.flow == "due")
        if is_owed(line) or (own[-1].day if line.presumed_paid else line.day) >= first_day:
            ledger.lines.append(line)
    listed = {report.pk for each in transactions for report in each.reports if report.day >= first_day}
    all_lines = [transaction.line for transaction in transactions]
    ledger.subscriptions = find_subscriptions(all_lines, window.today, listed | ledger.unpaid_bills)
    return ledger


def joined(reports: Iterable[Report]) -> list[Transaction]:
    transactions = []
    by_amount: dict[Decimal, list[Transaction]] = defaultdict(list)
    by_invoice: dict[tuple[str, str], Transaction] = {}
    for report in reports:
        equal = by_amount[report.payment.amount]
        invoice = report.party, report.payment.references.get("invoice", "")
        match = best_match(equal[-COMPARED:], report)
        # A late fee changes the amount of a bill, and not its number.
        bill = by_invoice.get(invoice)
        if not match and bill and bill.is_open and report.payment.amount > bill.line.payment.amount:
            match = best_match([bill], report)
            equal.extend([match] if match else [])
        if match:
            match.add(report)
        else:
            match = Transaction(Line(report.payment, report.day, [report.pk]), [report])
            transactions.append(match)
            equal.append(match)
        if invoice[1]:
            by_invoice[invoice] = match
    return transactions


def best_match(transactions: list[Transaction], report: Report) -> Transaction | None:
    """The surest. Among equals a payment goes to the oldest, and a reminder to the latest."""
    ordered = transactions[::-1] if report.flow == "due" else transactions
    scored = [(kinship(each.reports[-COMPARED:], report, each.is_open), each) for each in ordered]
    strength, best = max(scored, key=lambda pair: pair[0], default=(0, None))
    return best if strength else None


def is_collected(line: Line, today: date) -> bool:
    payment = line.payment
    return payment.direction == "due" and payment.autopay and (payment.due_date or today) < today


def is_owed(line: Line) -> bool:
    return line.payment.direction == "due" and not line.presumed_paid
