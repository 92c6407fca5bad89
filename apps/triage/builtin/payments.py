"""Finds the one payment that a message reports or asks for."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import date

from apps.mail.models import Message
from apps.triage.builtin.amounts import find_figures, first_sign, in_minor_units, passage_around
from apps.triage.builtin.currencies import likeliest
from apps.triage.builtin.folding import fold, words
from apps.triage.builtin.markup import from_markup
from apps.triage.builtin.money_cues import PHRASES
from apps.triage.builtin.payment_details import completed as completed
from apps.triage.builtin.sentences import READ_LENGTH
from apps.triage.builtin.totals import LABEL_SCORES, MOVES, Candidate, candidates, the_total, unwrapped
from apps.triage.payment import Direction, Payment

LINK = re.compile(r"<?https?://\S+")
QUOTE_MARK = re.compile(r"(?m)^>+ ?")
YOURS = words(r"your?|tus?|sus?|ihre?[mnrs]?|deine?[mnrs]?|votre|vos|ton|seu|sua|voce")
MAX_FIGURES = 120
# What a phrase of each sense says of the direction, and how loudly. A refund or a failure also speaks of
# the charge behind it, so it must outweigh that.
VOTES: dict[str, tuple[Direction, float]] = {
    "failed": ("due", 2.5),
    "refund": ("refund", 1.8),
    "received": ("received", 1.4),
    "coming": ("due", 1.1),
    "due": ("due", 1.1),
    "paid": ("paid", 1.1),
    "charged": ("charged", 1.0),
    "sent": ("received", 1.0),
    "hint": ("due", 0.5),
    "bill": ("due", 0.2),
    "cost": ("due", 0.1),
    "purchase": ("charged", 0.25),
}
# How much a phrase counts, by where it stands.
BESIDE_AMOUNT, IN_SUBJECT, NEARBY, ELSEWHERE = 3.0, 2.5, 1.2, 0.5
NEAR_THE_ONLY_AMOUNT = 1.8
NEAR = 250
ENOUGH = 3.0

Weights = dict[str, float]


def find_payment(
    message: Message,
    sent: date,
    home_currency: str,
    *,
    sender_currency: str = "",
    always_financial: bool = False,
) -> Payment | None:
    """A PDF counts only if the message itself names no payment: terms and brochures are full of prices."""
    texts = dict.fromkeys([f"{message.subject}\n{message.text}", message.content])
    payments = (payment_in(text, message, home_currency, sender_currency, always_financial) for text in texts)
    payment, marked_up = next(filter(None, payments), None), from_markup(message)
    # A shop sends the order's markup with a refund too.
    if marked_up and not (payment and payment.direction == "refund"):
        payment = marked_up
    return completed(payment, message, sent) if payment else None


def payment_in(
    text: str, message: Message, home: str, sender_currency: str, always_financial: bool
) -> Payment | None:
    text = QUOTE_MARK.sub("", LINK.sub("", text[: 4 * READ_LENGTH]))[:READ_LENGTH]
    figures = list(find_figures(text))
    if not figures:
        return None
    if len(figures) > MAX_FIGURES:  # a long table has its total at one end
        figures = figures[: MAX_FIGURES // 2] + figures[-MAX_FIGURES // 2 :]
    folded = unwrapped(fold(text))
    cues = list(PHRASES.find(folded[: figures[-1].end + 3 * NEAR]))
    found = candidates(folded, figures, cues)
    total = the_total(found, text, sender_currency or home)
    if not total:
        return None
    weights = weigh(cues, total, found, len(message.subject))
    is_addressed = bool(YOURS.search(folded, max(total.start - NEAR, 0), total.end + NEAR // 2))
    if not always_financial and confidence(weights, total, message, is_addressed) < ENOUGH:
        return None
    amount = total.amount
    if not amount.currencies:
        assumed = (sender_currency or home,) if always_financial or sender_currency else ()
        amount = replace(amount, currencies=first_sign(text) or assumed)
    if not amount.currencies:
        return None
    possible = amount.possible(f"{text}\n{message.signature}", message.sender_domain)
    currency = likeliest(possible, sender_currency, home)
    return Payment(
        merchant=message.sender,
        amount=in_minor_units(amount.value, currency),
        currency=currency,
        direction=direction_of(weights) or ("charged" if total.label in ("final", "total") else None),
        evidence=passage_around(text, amount),
        possible_currencies=list(possible) if len(possible) > 1 else [],
    )


def weigh(cues: list[tuple[str, int]], total: Candidate, found: list[Candidate], subject_end: int) -> Weights:
    """Each sense counts for its best-placed phrase, and a little for the others."""
    same = [candidate for candidate in found if candidate.amount.value == total.amount.value]
    others = [candidate for candidate in found if candidate.amount.value != total.amount.value]
    places = defaultdict(list)
    for sense, position in cues:
        if position < subject_end:
            place = IN_SUBJECT
        elif any(candidate.start <= position < candidate.end for candidate in same):
            place = BESIDE_AMOUNT
        elif sense in MOVES and any(other.start <= position < other.end for other in others):
            place = ELSEWHERE / 2  # "Balance due $0.00" and "Last payment received $80" are about those
        elif position < subject_end + NEAR or total.start - NEAR < position < total.end + NEAR:
            place = NEARBY if others else NEAR_THE_ONLY_AMOUNT
        else:
            place = ELSEWHERE
        places[sense].append(place)
    return defaultdict(
        float, {sense: max(all_) + 0.3 * sum(sorted(all_)[-4:-1]) for sense, all_ in places.items()}
    )


def direction_of(weights: Weights) -> Direction | None:
    votes: dict[Direction, float] = defaultdict(float)
    for sense, (direction, loudness) in VOTES.items():
        votes[direction] += weights[sense] * loudness
    # Paid and charged are two words for one thing, so they vote together.
    lesser, greater = outflows(votes)
    votes[greater] += votes.pop(lesser) / 2
    best = max(votes, key=votes.__getitem__)
    return best if votes[best] else None


def outflows(votes: dict[Direction, float]) -> tuple[Direction, Direction]:
    return ("charged", "paid") if votes["paid"] > votes["charged"] else ("paid", "charged")


def confidence(weights: Weights, total: Candidate, message: Message, is_addressed: bool) -> float:
    """People and newsletters mention money all the time; theirs must be called a payment on the spot."""
    *_, second, moved = sorted(weights[sense] for sense in MOVES)
    about_money = max(weights["bill"], weights["payment"], weights["purchase"] * 0.8, weights["cost"] * 0.6)
    is_impersonal = message.is_bulk and not is_addressed
    return (
        min(moved + 0.15 * second, 4)
        + min(weights["hint"] * 0.9, 3) * (not is_impersonal and not weights["unreal"])
        + 1.3 * total.is_share
        - 0.6 * total.is_rate
        + min(about_money, 3) * (1 if not moved and not message.is_bulk else 0.5)
        + LABEL_SCORES[total.label] / 2
        - 1.2 * weights["unreal"]
        - 0.7 * weights["advert"] * (1.5 if message.is_bulk else 1)
        - 2 * (total.label == "other")
        - 0.2 * message.is_bulk
        - 0.8 * (is_impersonal and weights["due"] <= BESIDE_AMOUNT)
    )
