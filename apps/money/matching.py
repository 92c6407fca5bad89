"""Whether two messages about the same amount speak of one payment."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from apps.money.payment import Payment
from apps.money.sums import OUTFLOWS
from apps.text.folding import fold
from apps.text.lexicon import folded_words

ALERT_DAYS = 5  # a bank reports a charge this soon
ORDER_DAYS = 21  # an order is billed and shipped this soon, and before a monthly charge recurs
REMINDER_DAYS = 20  # an equal bill that comes later than this is the next month's
AUTOPAY_DAYS = 10  # an autopay is confirmed this soon after its date
UNRELATED, POSSIBLY, LIKELY, SURELY = range(4)

STAGES = {stage: folded_words(f"ledger.{stage}") for stage in ("reminder", "delivery", "receipt", "order")}
COMMON_WORD = folded_words("ledger.common_in_names")


@dataclass
class Report:
    """One message's word on a payment."""

    pk: int
    payment: Payment
    day: date
    party: str
    sender: str
    subject: str
    thread: str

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
        if "@" in name:  # an address, in which strangers share the domain and firms the mailbox
            name = self.party.partition("@")[0] if "@" in self.party else self.party.rpartition(".")[0]
        return re.findall(r"[a-z\d]{3,}", COMMON_WORD.sub("", fold(name)))

    @property
    def names_nobody(self) -> bool:
        return self.payment.via_bank and self.payment.merchant == self.sender


def kinship(earlier: list[Report], new: Report, is_open: bool) -> int:
    """How surely a report belongs to the payment of the earlier ones. `is_open` if that is still owed."""
    if any(contradicts(old, new) for old in earlier):
        return UNRELATED
    strength = max(relation(old, new) for old in earlier)
    if not strength:
        return UNRELATED
    if is_open:
        fits = reminds(earlier[-1], new, strength) if new.flow == "due" else settles(earlier[-1], new)
    elif new.flow == "due":
        # Its invoice, a reminder that crossed the payment, or word that the payment failed.
        is_soon = (new.day - earlier[-1].day).days <= (ALERT_DAYS if strength < SURELY else ORDER_DAYS)
        fits = earlier[-1].flow == "out" and is_soon and (strength == SURELY or new.payment.failed)
    else:
        fits = repeats([old for old in earlier if old.flow != "due"], new, strength)
    return strength if fits else UNRELATED


def contradicts(old: Report, new: Report) -> bool:
    """Another currency, or another number of the same kind from the same sender."""
    one, other = old.payment, new.payment
    if one.currency not in (other.currency, *other.possible_currencies) and (
        other.currency not in one.possible_currencies
    ):
        return True
    differing = {
        kind for kind, number in one.references.items() if other.references.get(kind, number) != number
    }
    return old.party == new.party and bool(differing)


def relation(old: Report, new: Report) -> int:
    one, other = old.payment, new.payment
    if set(one.references.values()) & set(other.references.values()):
        return SURELY
    is_own_mail = old.party == new.party and not (one.via_bank and other.via_bank)
    if is_own_mail or old.thread == new.thread or alike(old.name, new.name):
        return LIKELY
    if one.kind == other.kind == "transfer":
        return LIKELY
    # Card statements garble names, but few payments share an amount with odd cents.
    is_telling = one.amount * 100 % 100 not in (0, 50, 99) and old.party != new.party
    is_reported = one.via_bank or other.via_bank
    return POSSIBLY if old.names_nobody or new.names_nobody or (is_reported and is_telling) else UNRELATED


def alike(one: list[str], other: list[str]) -> bool:
    """ "Harbor Books" is "SQ *HARBORBOO" on a card."""
    pairs = ((one, other), (other, one))
    return bool(one and other) and (
        one == other
        or any(len(a[0]) > 3 and "".join(a)[:8] in "".join(b) for a, b in pairs)
        or one[0] == other[0]
    )


def reminds(bill: Report, new: Report, strength: int) -> bool:
    if strength == SURELY or new.payment.failed or new.stage == "reminder":
        return strength > POSSIBLY and (new.day - (bill.payment.due_date or bill.day)).days <= (
            90 if strength == SURELY and not bill.payment.autopay else REMINDER_DAYS
        )
    if bill.payment.due_date and new.payment.due_date:
        return strength > POSSIBLY and abs(bill.payment.due_date - new.payment.due_date).days < 7
    return strength > POSSIBLY and (new.day - bill.day).days <= REMINDER_DAYS


def settles(bill: Report, new: Report) -> bool:
    # A card's issuer may call the repayment a credit.
    is_repayment = new.flow == "received" and bill.payment.kind == new.payment.kind == "transfer"
    late = (new.day - (bill.payment.due_date or bill.day)).days
    if bill.payment.autopay and late > (AUTOPAY_DAYS if bill.payment.due_date else REMINDER_DAYS):
        return False
    return (new.flow == "out" or is_repayment) and (late <= 30 or relation(bill, new) > POSSIBLY)


def repeats(earlier: list[Report], new: Report, strength: int) -> bool:
    """A sender tells of each stage once, so a second receipt or alert is a second payment."""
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
    if new.flow == "refund":  # announced, then issued
        return days <= 2 * ALERT_DAYS and all(old.subject != new.subject for old in own)
    is_reply = new.subject.lower().startswith(("re:", "aw:")) and any(old.thread == new.thread for old in own)
    is_new_stage = new.stage not in ("", "order") and all(old.stage != new.stage for old in own)
    return (is_reply or is_new_stage) and days <= (ORDER_DAYS if new.stage == "delivery" else ALERT_DAYS)
