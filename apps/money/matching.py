"""Rates how surely two messages are about one payment, and gives each payment its lookup keys."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property

from apps.joins.keys import Keys
from apps.money.models import PaymentFix
from apps.money.payment import OUTFLOWS, Payment
from apps.money.rates import is_worth_about
from apps.text.folding import fold
from apps.text.lexicon import folded_words
from apps.text.topics import details, differ, likeness, months_named

ALERT_DAYS = 5  # A bank reports a charge this soon.
ORDER_DAYS = 21  # An order is billed and shipped this soon, and before a monthly charge recurs.
REMINDER_DAYS = 20  # An equal bill that comes later than this is the next month's.
AUTOPAY_DAYS = 10  # An autopay is confirmed this soon after its date.
CONVERSION_DAYS = 3  # An alert in another currency is of a receipt this near.
UNRELATED, POSSIBLY, LIKELY, SURELY = range(4)

STAGES = {stage: folded_words(f"ledger.{stage}") for stage in ("reminder", "delivery", "receipt", "order")}
COMMON_WORD = folded_words("ledger.common_in_names")


@dataclass
class PaymentInMessage:
    """Holds what one message says of one payment."""

    message_id: int
    position: int
    payment: Payment
    received_at: datetime
    day: date
    party: str
    sender: str
    subject: str
    thread: str
    fix: PaymentFix | None = None

    @property
    def flow(self) -> str | None:
        return "out" if self.payment.direction in OUTFLOWS else self.payment.direction

    @cached_property
    def stage(self) -> str:
        subject = fold(self.subject)
        return next((stage for stage, pattern in STAGES.items() if pattern.search(subject)), "")

    @cached_property
    def name(self) -> list[str]:
        name = self.payment.merchant[:80]
        if "@" in name:  # In an address, strangers share the domain and firms share the mailbox.
            name = self.party.partition("@")[0] if "@" in self.party else self.party.rpartition(".")[0]
        return re.findall(r"[a-z\d]{3,}", COMMON_WORD.sub("", fold(name)))

    @property
    def names_nobody(self) -> bool:
        return self.payment.via_bank and self.payment.merchant == self.sender

    @cached_property
    def details(self) -> set[str]:
        return details(f"{self.subject} {self.payment.evidence}")

    @cached_property
    def months(self) -> set[int]:
        return months_named(self.subject)

    @property
    def currencies(self) -> set[str]:
        return currencies_of(self.payment)

    @cached_property
    def amounts(self) -> set[tuple[Decimal, str]]:
        """Returns each amount and currency under which another message may know it."""
        payment = self.payment
        other = {(payment.other_amount, payment.other_currency)} if payment.other_amount else set()
        return other | {(payment.amount, currency) for currency in self.currencies}

    @cached_property
    def keys(self) -> Keys:
        keys, payment, name = Keys(), self.payment, "".join(self.name)[:4]
        fixes = self.fix.changes if self.fix else {}
        amounts = (payment.amount, payment.other_amount, fixes.get("amount"))
        keys.share(*(f"amount {amount.normalize():f}" for amount in amounts if amount))
        keys.share(*(f"number {number}" for number in sorted(payment.references.values())))
        bills = [f"bill of {self.party}", *[f"bill of {name}"] * bool(name)]
        keys.offers += bills if "due" in (self.flow, fixes.get("direction")) else []
        keys.seeks += bills
        if name:
            own, other = ("alert", "receipt") if payment.via_bank else ("receipt", "alert")
            keys.offer_on(f"{own} of {name}", self.day, CONVERSION_DAYS)
            keys.seek_on(f"{other} of {name}", self.day, CONVERSION_DAYS)
        return keys


def currencies_of(payment: Payment) -> set[str]:
    return {payment.currency, *payment.possible_currencies}


def match_strength(
    earlier: list[PaymentInMessage], new: PaymentInMessage, *, is_open: bool, is_part: bool
) -> int:
    """Returns how surely a report belongs to the payment of the earlier ones.

    `is_open` says whether that is still owed.
    """
    strength = max(relation(old, new) for old in earlier)
    if not strength:
        return UNRELATED
    if is_open:
        fits = reminds(earlier[-1], new, strength) if new.flow == "due" else settles(earlier[-1], new)
    elif new.flow == "due":
        # It may be the invoice, a reminder that crossed the payment, or word that the payment failed.
        is_soon = (new.day - earlier[-1].day).days <= (ALERT_DAYS if strength < SURELY else ORDER_DAYS)
        fits = earlier[-1].flow == "out" and is_soon and (strength == SURELY or new.payment.failed)
    else:
        # Equal instalments carry one number, so that alone does not make the second a copy of the first.
        is_next_part = is_part and new.day > earlier[0].day and new.party == earlier[0].party
        fits = not is_next_part and repeats([old for old in earlier if old.flow != "due"], new, strength)
    return strength if fits else UNRELATED


def contradicts(old: PaymentInMessage, new: PaymentInMessage) -> bool:
    """Tells whether two reports must be of different payments.

    Two payments of one message are two. So are those of one sender with different numbers or months.
    """
    if old.message_id == new.message_id or old.party != new.party:
        return old.message_id == new.message_id
    ours, theirs = old.payment.references, new.payment.references
    if shared := ours.keys() & theirs.keys():
        return any(ours[kind] != theirs[kind] for kind in shared)
    subjects = details(old.subject), details(new.subject)
    # Bills that go out together, such as one for each child, differ only in a word of the subject.
    is_sibling = (
        old.flow == new.flow == "due" and (new.day - old.day).days <= 1 and likeness(*subjects) >= 0.5
    )
    return differ(old.months, new.months) or (is_sibling and differ(*subjects))


def is_same_party(old: PaymentInMessage, new: PaymentInMessage) -> bool:
    is_own_mail = old.party == new.party and not (old.payment.via_bank and new.payment.via_bank)
    return is_own_mail or old.thread == new.thread or alike(old.name, new.name)


def shares_number(old: PaymentInMessage, new: PaymentInMessage) -> bool:
    """Tells whether two reports have the same reference number and the same party.

    Where the amounts differ, two firms may have used one number by chance.
    """
    return relation(old, new) == SURELY and is_same_party(old, new)


def has_invoice_of(old: PaymentInMessage, new: PaymentInMessage) -> bool:
    number = new.payment.references.get("invoice")
    is_same = bool(number) and old.payment.references.get("invoice") == number
    return is_same and old.party == new.party and bool(old.currencies & new.currencies)


def is_conversion(earlier: list[PaymentInMessage], new: PaymentInMessage) -> bool:
    """Tells whether it may be the same charge in another currency, though neither message gives both."""
    if new.flow != "out" or any(old.currencies & new.currencies for old in earlier):
        return False
    return any(
        shares_number(old, new)
        or (
            old.flow == "out"
            and old.payment.via_bank != new.payment.via_bank
            and alike(old.name, new.name)
            and is_worth_about(old.payment, new.payment)
            and (new.day - old.day).days <= CONVERSION_DAYS
        )
        for old in earlier
    )


def relation(old: PaymentInMessage, new: PaymentInMessage) -> int:
    one, other = old.payment, new.payment
    if set(one.references.values()) & set(other.references.values()):
        return SURELY
    if is_same_party(old, new):
        return LIKELY
    if one.kind == other.kind == "transfer":
        return LIKELY
    # Card statements garble names, but few payments share an amount with odd cents.
    is_telling = one.amount * 100 % 100 not in (0, 50, 99) and old.party != new.party
    is_telling = is_telling or (
        one.currency != other.currency and bool(one.other_amount or other.other_amount)
    )
    is_reported = one.via_bank or other.via_bank
    return POSSIBLY if old.names_nobody or new.names_nobody or (is_reported and is_telling) else UNRELATED


def alike(one: list[str], other: list[str]) -> bool:
    """Tells whether two names may be one merchant's: "Harbor Books" is "SQ *HARBORBOO" on a card."""
    pairs = ((one, other), (other, one))
    return bool(one and other) and (
        one == other
        or any(len(a[0]) > 3 and "".join(a)[:8] in "".join(b) for a, b in pairs)
        or one[0] == other[0]
    )


def reminds(bill: PaymentInMessage, new: PaymentInMessage, strength: int) -> bool:
    if strength == SURELY or new.payment.failed or new.stage == "reminder":
        return strength > POSSIBLY and (new.day - (bill.payment.due_date or bill.day)).days <= (
            90 if strength == SURELY and not bill.payment.autopay else REMINDER_DAYS
        )
    if bill.payment.due_date and new.payment.due_date:
        return strength > POSSIBLY and abs(bill.payment.due_date - new.payment.due_date).days < 7
    return strength > POSSIBLY and (new.day - bill.day).days <= REMINDER_DAYS


def settles(bill: PaymentInMessage, new: PaymentInMessage) -> bool:
    # A card's issuer may call the repayment a credit.
    is_repayment = new.flow == "received" and bill.payment.kind == new.payment.kind == "transfer"
    late = (new.day - (bill.payment.due_date or bill.day)).days
    if bill.payment.autopay and late > (AUTOPAY_DAYS if bill.payment.due_date else REMINDER_DAYS):
        return False
    return (new.flow == "out" or is_repayment) and (late <= 30 or relation(bill, new) > POSSIBLY)


def repeats(earlier: list[PaymentInMessage], new: PaymentInMessage, strength: int) -> bool:
    """Tells whether the report is of the payment that the earlier ones already told of.

    A sender tells of each stage once, so a second receipt or alert is a second payment.
    """
    flows = {old.flow for old in (*earlier, new)} - {None}
    days = (new.day - earlier[0].day).days
    if len(flows) > 1:
        return False
    if strength == SURELY:
        return days <= ORDER_DAYS
    own = [old for old in earlier if old.party == new.party]
    if not own:
        is_slow = new.flow in ("refund", "received") and strength == LIKELY
        return days <= ALERT_DAYS * (2 if is_slow else 1)
    if new.payment.via_bank:
        return False
    if new.flow == "refund":  # A refund is first announced and then issued.
        return days <= 2 * ALERT_DAYS and all(old.subject != new.subject for old in own)
    is_reply = new.subject.lower().startswith(("re:", "aw:")) and any(old.thread == new.thread for old in own)
    is_new_stage = new.stage not in ("", "order") and all(old.stage != new.stage for old in own)
    return (is_reply or is_new_stage) and days <= (ORDER_DAYS if new.stage == "delivery" else ALERT_DAYS)
