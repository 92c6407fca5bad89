"""Reads a payment's details besides the amount: with whom, for what, when and how often."""

import re
from datetime import date
from decimal import Decimal

from apps.mail.models import Message
from apps.money.parties import is_intermediary, other_party
from apps.money.payment import OUTFLOWS, Kind, Payment, Period
from apps.money.phrases import PHRASES
from apps.text.amounts import Amount, find_amounts
from apps.text.dates import find_days
from apps.text.folding import fold
from apps.text.lexicon import folded_words
from apps.text.phrases import Phrases
from apps.text.references import references_in

HEAD = 1500  # Beyond the amount and this much, a message is small print.
PERIODS: tuple[Period, ...] = ("weekly", "quarterly", "yearly", "monthly")
SENSES = ("aside", "transfer", "autopay", "renewal", "subscription", "deadline", *PERIODS)
DETAILS = Phrases(*(f"terms.{sense}" for sense in SENSES))
IN_PART, REMAINING = folded_words("terms.in_part"), folded_words("terms.remaining")
REMAINING_REACH = 40
AMOUNT_FIRST = re.compile(r" (?:\w{2,4} )?")  # It stands between the two in "$70 is still due".
CARD_PURCHASE = folded_words("terms.card_purchase")


def with_terms(payment: Payment, message: Message, sent: date) -> Payment:
    """Returns the payment, with what the message adds to it. Whatever it states already stands."""
    content = message.content
    at = max(content.find(payment.evidence[-20:]), 0)
    text = (
        content[: 2 * HEAD] if at < HEAD else f"{content[:HEAD]}\n{content[max(at - 300, HEAD) : at + HEAD]}"
    )
    folded = fold(text)
    said: dict[str, list[int]] = {}
    for sense, position in DETAILS.find(folded):
        said.setdefault(sense, []).append(position)
    is_due = payment.direction == "due"
    for sense, position in PHRASES.find(folded) if is_due else ():
        if sense in ("failed", "coming"):
            said.setdefault(sense, []).append(position)

    def day_after(*senses: str) -> date | None:
        starts = [start for sense in senses for start in said.get(sense, [])[:6]]
        days = (day for start in starts for day in find_days(text[start : start + 70], sent)[:1])
        return next(days, None)

    via_bank = is_intermediary(message, folded)
    is_unnamed = payment.merchant == message.sender
    failed = is_due and (payment.failed or "failed" in said)
    autopay = is_due and not failed and bool(said.keys() & {"autopay", "coming"})
    kind = kind_of(payment, set(said), via_bank)
    due_date = payment.due_date
    if is_due and not due_date:
        due_date = day_after("coming", "autopay", "deadline") if autopay else day_after("deadline")
        due_date = due_date or (day_near(text, said.get("coming", []), sent) if autopay else None)
    periods = [(said[period][0], period) for period in PERIODS if period in said and kind == "subscription"]
    renewal = day_after("renewal") if kind == "subscription" else None
    found: dict[str, object] = {
        "merchant": (is_unnamed and other_party(text, message, payment, via_bank)) or payment.merchant,
        "kind": kind,
        "due_date": due_date,
        "references": references_in(folded) | payment.references,
        "autopay": autopay or payment.autopay,
        "failed": failed,
        "via_bank": via_bank,
        "period": payment.period or (min(periods)[1] if periods else None),
        "next_renewal": payment.next_renewal or (renewal if renewal and renewal > sent else None),
    }
    amounts = find_amounts(text)
    if payment.direction in OUTFLOWS:
        found |= {"is_part": bool(IN_PART.search(folded)), "remaining": remaining_in(folded, amounts)}
    return payment.model_copy(update=found | in_other_currency(payment, amounts))


def day_near(text: str, starts: list[int], sent: date) -> date | None:
    """Returns a coming day close to the first phrase, even before it, as in "On 3 May we will collect…"."""
    days = find_days(text[max(starts[0] - 80, 0) : starts[0] + 160], sent) if starts else []
    return next((day for day in days if day >= sent), None)


def kind_of(payment: Payment, said: set[str], via_bank: bool) -> Kind:
    if payment.kind != "one_time" or payment.direction == "refund":
        return payment.kind
    if "transfer" in said and via_bank and not CARD_PURCHASE.search(fold(payment.evidence)):
        return "transfer"
    recurs = bool(said & {"subscription", "renewal"}) and payment.direction != "received"
    return "subscription" if recurs else "one_time"


def in_other_currency(payment: Payment, amounts: list[Amount]) -> dict[str, object]:
    """Returns the fields for the payment's amount in a second currency, if the message gives one.

    The largest foreign figure is the total, and the others are its items, fee and rate.
    """
    foreign = [amount for amount in amounts if payment.currency not in amount.currencies]
    if not (total := max(foreign, key=lambda amount: amount.value, default=None)):
        return {}
    return {"other_amount": total.value, "other_currency": total.currencies[0]}


def remaining_in(folded: str, amounts: list[Amount]) -> Decimal | None:
    for label in REMAINING.finditer(folded):
        after = (each for each in amounts if 0 <= each.start - label.end() <= REMAINING_REACH)
        before = (each for each in amounts if AMOUNT_FIRST.fullmatch(folded, each.end, label.start()))
        if amount := next(before, None) or next(after, None):
            return amount.value
    return None
