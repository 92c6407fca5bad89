"""Finds the payments of a message that tells of several, such as a bank's summary of the day."""

import re
from copy import copy
from datetime import date
from itertools import pairwise

from apps.mail.models import Message
from apps.money.evidence import figures_in
from apps.money.main_amount import AmountCandidate
from apps.money.payment import OUTFLOWS, Direction, Payment
from apps.money.terms import with_terms
from apps.text.amounts import in_minor_units
from apps.text.currencies import likeliest
from apps.text.dates import find_days
from apps.text.folding import fold
from apps.text.lexicon import either
from apps.text.references import references_in

MOST_PAYMENTS = 20
RECEIPT_DAYS = 5  # A payment that is older than this, beside a bill, had a receipt of its own.
DIRECTIONS: dict[str, Direction] = {
    "refund": "refund",
    "received": "received",
    "due": "due",
    "paid": "paid",
    "charged": "charged",
}
DOUBTS = ("aside", "unreal", "advert", "appeal", "coming", "failed", "sent")
AT_MERCHANT = re.compile(rf" {either('parties.paid_to')} [A-Z]")
JOINT = re.compile(rf"[,;]| {either('times.and')} ")


def with_further_payments(main: Payment, message: Message, sent: date) -> list[Payment]:
    """Returns all of the message's payments, the main one first.

    Any other must have its own verb, invoice number or merchant.
    """
    text, folded, cues, candidates = figures_in(f"{message.subject}\n{message.text}")
    figures = [each for each in candidates if each.amount.currencies and each.amount.value]
    figures = [each for each in figures if each.amount.start > len(message.subject)]
    if len(figures) < 2 or not main.direction or message.markup:
        return [main]

    found = []
    for figure, (start, end) in zip(figures, spans_of(figures, folded), strict=True):
        senses = [sense for sense, position in cues if start <= position < end]
        direction = direction_of(figure, text[start:end], senses, main)
        if direction and not any(sense in DOUBTS for sense in senses):
            found.append(payment_in(text[start:end], figure, direction, main, message, sent))
    distinct = {
        (p.amount, p.currency, p.direction == "due", p.merchant, p.references.get("invoice")): p
        for p in found[:MOST_PAYMENTS]
    }
    is_receipt = any(sense == "paid" and position < len(message.subject) for sense, position in cues)
    payments = without_restatements(list(distinct.values()), main, is_receipt=is_receipt)
    bills = [payment for payment in payments if payment.direction == "due"]
    if (
        bills
        and bills != payments
        and all(is_long_past(each, sent) for each in payments if each not in bills)
    ):
        return bills if bills[1:] or main.direction != "due" else [main]
    own = next((p for p in payments if (p.amount, p.currency) == (main.amount, main.currency)), None)
    if not own or len(payments) < 2:
        return [main]
    if owed := [payment.amount for payment in payments if payment.direction == "due"]:
        for payment in (each for each in payments if each.direction in OUTFLOWS):
            payment.remaining = owed[0]
    return [own, *(payment for payment in payments if payment is not own)]


def is_long_past(payment: Payment, sent: date) -> bool:
    return any((sent - day).days > RECEIPT_DAYS for day in find_days(payment.evidence, sent)[:1])


def spans_of(figures: list[AmountCandidate], folded: str) -> list[tuple[int, int]]:
    """Returns each figure's sentence or row, cut at a comma or an "and" where two share one."""
    spans = [[figure.start, figure.end] for figure in figures]
    for at, (one, other) in enumerate(pairwise(figures)):
        if one.end > other.start:
            joints = list(JOINT.finditer(folded, one.amount.end, other.amount.start))
            cut = joints[-1].start() if joints else one.amount.end
            spans[at][1], spans[at + 1][0] = cut, cut
    return [(start, end) for start, end in spans]


def direction_of(figure: AmountCandidate, passage: str, senses: list[str], main: Payment) -> Direction | None:
    if figure.label in ("other", "part") or figure.is_standing or "=rate" in figure.features.signals:
        return None
    if stated := next((DIRECTIONS[sense] for sense in DIRECTIONS if sense in senses), None):
        return stated
    is_row = "invoice" in references_in(fold(passage)) or (main.via_bank and AT_MERCHANT.search(passage))
    return main.direction if is_row else None


def payment_in(
    passage: str, figure: AmountCandidate, direction: Direction, main: Payment, message: Message, sent: date
) -> Payment:
    """Builds the payment for one figure.

    Its own passage gives its merchant, number and due date. What that leaves unsaid is the message's.
    """
    currency = likeliest(figure.amount.currencies, main.currency, main.currency)
    excerpt = copy(message)
    excerpt.subject, excerpt.text, excerpt.attached = "", passage, ""
    payment = Payment(
        merchant=message.sender,
        amount=in_minor_units(figure.amount.value, currency),
        currency=currency,
        direction=direction,
        evidence=" ".join(passage.split()).lstrip(", "),
        possible_currencies=main.possible_currencies if currency == main.currency else [],
    )
    own = with_terms(payment, excerpt, sent)
    is_due = direction == "due"
    return own.model_copy(
        update={
            "merchant": main.merchant if own.merchant == message.sender else own.merchant,
            "references": own.references or main.references,
            "due_date": own.due_date or (main.due_date if is_due else None),
            "autopay": is_due and (own.autopay or main.autopay),
            "via_bank": main.via_bank,
            "is_part": not is_due and main.is_part,
        }
    )


def without_restatements(payments: list[Payment], main: Payment, *, is_receipt: bool) -> list[Payment]:
    """Returns the payments, or none if they may be one: a total and its items, or it in two currencies."""
    total = sum(payment.amount for payment in payments)
    is_itemised = any(2 * payment.amount == total for payment in payments) and len(payments) > 2
    is_converted = len({payment.currency for payment in payments}) > 1 and (
        len({payment.merchant for payment in payments}) == 1
    )
    # A statement repeats the payment that settled the last one, which has been counted.
    is_statement = main.direction == "due" and any(payment.direction != "due" for payment in payments)
    return [] if is_itemised or is_converted or (is_statement and not is_receipt) else payments
