"""Finds the main payment that a message reports or asks for."""

import re
from dataclasses import replace
from datetime import date

from apps.mail.models import Message
from apps.money.evidence import Evidence, evidence_in
from apps.money.markup import from_markup
from apps.money.payment import DIRECTIONS, Direction, Payment
from apps.money.phrases import MOVES
from apps.money.terms import with_terms
from apps.text.amounts import first_sign, in_minor_units, passage_around
from apps.text.currencies import likeliest
from apps.text.folding import fold, unaccented
from apps.text.lexicon import either, folded_words
from apps.text.linear import Trained

IS_PAYMENT = Trained(__file__, "payment")
DIRECTION = Trained(__file__, "direction")
SURE_FROM = 0.4
NOTHING_OWED = folded_words("payments.nothing_owed")
AUTOPAY = folded_words("terms.autopay", "payments.coming")
CONDITION = folded_words("meetings.condition")
CODE_NAME = folded_words("payments.code")
CODE, IS = either("payments.code"), either("payments.is")
DIGITS = r"(?<![\d.,$])(?:\d{4,8}|\d{3} \d{3})(?![., ]?\d)"
# The code stands before its name, after it in the same sentence, or on a line of its own below.
ONE_TIME_CODE = re.compile(
    unaccented(
        rf"(?m){DIGITS} {IS}(?: \w+){{0,3}}? {CODE}"
        rf"|\b{CODE}(?:(?:[^.\n]|\.\d){{0,140}}?(?: {IS}:?|:))?\s{{1,3}}{DIGITS}"
        rf"|\b{CODE}(?s:.{{0,200}}?)\n\d{{3}} ?\d{{3}}$"
    )
)


def find_payment(
    message: Message,
    sent: date,
    home_currency: str,
    *,
    sender_currency: str = "",
    always_financial: bool = False,
    sure_from: float = SURE_FROM,
) -> Payment | None:
    """Returns the message's main payment, or None.

    A PDF counts only if the message itself names no payment: terms and brochures are full of prices.
    """
    payment, marked_up = None, from_markup(message)
    for text in dict.fromkeys([f"{message.subject}\n{message.text}", message.content]):
        evidence = evidence_in(text, message, sender_currency or home_currency)
        if not evidence or evidence.total.is_standing or holds_one_time_code(message):
            continue
        if always_financial or IS_PAYMENT.chances(evidence.features)["payment"] >= sure_from:
            assumed = (sender_currency or home_currency) if always_financial else sender_currency
            if payment := as_payment(evidence, message, assumed, sender_currency, home_currency):
                break
    if payment and payment.direction == "due" and says_nothing_is_owed(message):
        payment = None
    # A shop sends the order's markup with a refund too.
    if marked_up and not (payment and payment.direction == "refund"):
        payment = marked_up
    return with_terms(payment, message, sent) if payment else None


def as_payment(
    evidence: Evidence, message: Message, assumed: str, sender_currency: str, home: str
) -> Payment | None:
    """Builds a payment from the evidence, or returns None if its currency is unknown.

    `assumed` is the currency of a figure in a message that has no sign at all.
    """
    amount, text = evidence.total.amount, evidence.text
    if not amount.currencies:
        amount = replace(amount, currencies=first_sign(text) or tuple(filter(None, [assumed])))
    if not amount.currencies:
        return None
    possible = amount.possible(f"{text}\n{message.signature}", message.sender_domain)
    currency = likeliest(possible, sender_currency, home)
    return Payment(
        merchant=message.sender,
        amount=in_minor_units(amount.value, currency),
        currency=currency,
        direction=direction_of(evidence),
        evidence=passage_around(text, amount),
        possible_currencies=list(possible) if len(possible) > 1 else [],
    )


def holds_one_time_code(message: Message) -> bool:
    """Tells whether the message gives a one-time code.

    Such a message names a payment that it would approve. A warning about codes holds none.
    """
    opening = fold(message.content[:1500])
    name = CODE_NAME.search(opening)
    return bool(name and (name.start() < len(message.subject) or ONE_TIME_CODE.search(opening)))


def says_nothing_is_owed(message: Message) -> bool:
    """Tells whether the message says that there is nothing to pay.

    A bill may be met from credit. An autopay stands, and so does "If you have paid, ignore this".
    """
    opening = fold(message.text[:1500])
    if not NOTHING_OWED.search(opening) or AUTOPAY.search(opening):
        return False
    return any(
        NOTHING_OWED.search(each) and not CONDITION.search(each) for each in re.split(r"[.!] |\n", opening)
    )


def direction_of(evidence: Evidence) -> Direction | None:
    """Returns which way the money went, or None where no phrase or label says so."""
    if not evidence.senses & {*MOVES, "hint", "bill", "cost", "purchase"} and not evidence.total.label:
        return None
    chances = DIRECTION.chances(evidence.features)
    # Paid and charged are two words for one thing, so they are trained as one.
    best = max((direction for direction in DIRECTIONS if direction in chances), key=chances.__getitem__)
    return "paid" if best == "charged" and evidence.weights["paid"] > evidence.weights["charged"] else best
