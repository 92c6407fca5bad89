"""Merges the bills, receipts and bank alerts that are about the same payment into transactions."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

from apps.joins.keys import MOST_CANDIDATES, Index
from apps.money import matching
from apps.money.matching import POSSIBLY, UNRELATED, PaymentInMessage
from apps.money.payment import OUTFLOWS, Payment


@dataclass
class TransactionBuilder:
    """Holds a transaction while it is being put together."""

    number: int
    found: Payment  # For a bill, this has the whole amount.
    day: date
    reports: list[PaymentInMessage]
    fixes: dict[str, Any] = field(default_factory=dict)
    excluded: bool = False
    parts: list["TransactionBuilder"] = field(default_factory=list)
    is_part: bool = False

    @property
    def whole(self) -> Payment:
        fixes = {name: value for name, value in self.fixes.items() if name != "day"}
        return self.found.model_copy(update=fixes) if fixes else self.found

    @property
    def paid_in_part(self) -> Decimal:
        counted = (part.whole for part in self.parts if not part.excluded)
        paid = sum((part.amount for part in counted if part.direction in OUTFLOWS), Decimal(0))
        return paid if paid < self.whole.amount else Decimal(0)

    @property
    def remainder(self) -> Decimal:
        return self.whole.amount - self.paid_in_part

    @property
    def is_open(self) -> bool:
        """Tells whether it is a bill that can still be settled.

        A bill that the reader called paid still takes its reminder and its receipt.
        """
        return "due" in (self.found.direction, self.fixes.get("direction"))

    def fit(self, new: PaymentInMessage) -> int:
        """Returns how surely the report is of this transaction."""
        earlier = self.reports[-MOST_CANDIDATES:]
        if any(matching.contradicts(old, new) for old in earlier):
            return UNRELATED
        whole = self.whole
        amounts = {(whole.amount, whole.currency), (self.remainder, whole.currency)}
        strength = matching.match_strength(earlier, new, is_open=self.is_open, is_part=self.is_part)
        if new.amounts & amounts.union(*(old.amounts for old in earlier)):
            return strength
        if matching.is_conversion(earlier, new):
            return min(strength, POSSIBLY)
        # A late fee or a part payment changes the amount of a bill, and not its number.
        is_rest = new.flow == "due" and not new.payment.is_part
        is_whole = is_rest or new.payment.amount > self.remainder or new.payment.remaining == 0
        return strength if is_whole and self.is_billed_by_sender_of(new) else UNRELATED

    def is_billed_by_sender_of(self, new: PaymentInMessage) -> bool:
        """Tells whether it is an open bill of that sender's, with the report's invoice number."""
        return self.is_open and any(
            matching.has_invoice_of(old, new) for old in self.reports[-MOST_CANDIDATES:]
        )

    def add(self, new: PaymentInMessage) -> None:
        known, told, was_open = self.found, new.payment, self.is_open
        if self.parts and told.amount != known.amount:  # It speaks of what is left.
            told = told.model_copy(update={"amount": told.amount + self.paid_in_part})
        # An order is not yet a payment if its invoice follows.
        reopens = told.failed or (len(self.reports) == 1 and self.reports[0].stage == "order")
        leads = was_open or not known.direction or (new.flow == "due" and reopens)
        if leads and was_open != (new.flow == "due"):
            self.day = new.day
            if self.fixes.get("direction") == "due":
                del self.fixes["direction"]
        self.found = merged(told, known) if leads else merged(known, told)
        self.reports.append(new)

    def is_paid_in_part_by(self, new: PaymentInMessage) -> bool:
        told, earlier = new.payment, self.reports[-MOST_CANDIDATES:]
        is_less = told.amount < self.remainder and self.whole.currency in new.currencies
        if not (self.is_open and is_less) or any(matching.contradicts(old, new) for old in earlier):
            return False
        if any(matching.shares_number(old, new) for old in earlier):
            return True
        if not any(matching.is_same_party(old, new) for old in earlier):
            return False
        if told.remaining is not None:
            return told.amount + told.remaining == self.remainder
        return told.is_part


def merged(main: Payment, other: Payment) -> Payment:
    named = other if main.via_bank and not other.via_bank else main
    certain = other if main.possible_currencies and not other.possible_currencies else main
    if not matching.currencies_of(main) & matching.currencies_of(other):
        # Of a charge in two currencies, the bank's figure is what the reader's account saw.
        certain = other if other.via_bank and not main.via_bank else main
        main = main.model_copy(update={"amount": certain.amount})
    return main.model_copy(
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


def join_payments(reports: Iterable[PaymentInMessage]) -> list[TransactionBuilder]:
    """Groups the reports, which must be in order of arrival, into draft transactions."""
    transactions: list[TransactionBuilder] = []
    index: Index[TransactionBuilder] = Index()
    for report in reports:
        candidates = index.candidates(report.keys)
        if report.flow == "received" and any(each.is_billed_by_sender_of(report) for each in candidates):
            # It is the biller who says "we have received".
            report.payment = report.payment.model_copy(update={"direction": "paid"})
        if match := best_match(candidates, report):
            match.add(report)
        else:
            transactions.append(
                match := TransactionBuilder(len(transactions), report.payment, report.day, [report])
            )
        if report.fix:
            match.fixes |= report.fix.changes
            match.excluded = match.excluded or report.fix.excluded
        if not match.is_part and all(each.flow == "out" for each in match.reports):
            bills = [bill for bill in candidates if bill.is_paid_in_part_by(report)]
            if len(bills) == 1:
                bills[0].parts.append(match)
                match.is_part = True
        index.add(report.keys, match)
    return transactions


def best_match(candidates: list[TransactionBuilder], report: PaymentInMessage) -> TransactionBuilder | None:
    """Returns the transaction that the report most surely belongs to, or None.

    Among equals a payment goes to the oldest, and a reminder to the latest.
    """

    def rank(each: TransactionBuilder) -> tuple[bool, bool, int, int]:
        is_dealt_with = each.excluded or (each.is_open and each.whole.direction != "due")
        shared = len(each.reports[0].details & report.details) if each.is_open else 0
        return each.is_part, not is_dealt_with, shared, each.number if report.flow == "due" else -each.number

    fitting = [(strength, each) for each in candidates if (strength := each.fit(report))]
    return max(fitting, key=lambda pair: (pair[0], rank(pair[1])))[1] if fitting else None
