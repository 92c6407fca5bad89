"""Picks, from the amounts in a message, the one that is its payment."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from apps.money.phrases import MOVES
from apps.text.amounts import Amount
from apps.text.folding import stems, unaccented
from apps.text.lexicon import either, folded_words
from apps.text.linear import DECISIVE, Features, Trained, bag, signals
from apps.text.phrases import Phrases

TOTAL = Trained(__file__, "total")
REACH = 160  # A figure's sentence is followed this far.
CLAUSE_END = re.compile(
    r"\n|[!?;|·•] |(?<!\brs)(?<!\bno)(?<!\bnr)(?<!\binc)(?<!\binkl)(?<!\bincl)\. (?<!\W\d\. )(?<!\s\d\d\. )"
)
WRAP = re.compile(r"(?m)^(.{55,80}[^.!?:\n\d$])\n(?=[a-z$\d])(?![^\n]{0,25}:\s)")
LETTERS = re.compile(r"[a-z]{4}|[a-z]{3} ?:|tax|vat|iva|tva|tip|fee|due")
LABELS = Phrases(*(f"totals.{label}" for label in ("inclusive", "part", "other", "final", "total", "amount")))
LABEL_DISTANCE = 32  # In prose, a word further from the figure is about something else.
WHOLE_FROM = Decimal("1.9")  # A figure this many times an instalment is the whole price.
MOST_ROWS = 12  # A total is the sum of at most this many rows above it.


def after_figure(key: str) -> re.Pattern[str]:
    """Returns a pattern for a list's phrase behind a figure and its currency."""
    currency = rf"(?!{either('totals.with')} )(?:[a-z]{{2,3}}|euros?|pesos|reais|dollars) "
    return re.compile(unaccented(rf"[ $(]{{0,4}}(?:{currency})?{either(key)}\b"))


NOT_A_PAYMENT = after_figure("totals.not_paid")
FEE_FOLLOWS = after_figure("totals.fee")
PER_HEAD = after_figure("totals.per_head")
CREDIT_FOLLOWS = after_figure("totals.in_credit")
IN_CREDIT = folded_words("totals.in_credit")
INSTALMENTS = folded_words("totals.instalments", "totals.part")
RATE = folded_words("totals.rate")
PER_UNIT = re.compile(r"[ $]{0,3}(?:/| per )(?:lb|kg|gal|l|h|hr|kwh|min|mi|km)\b")
BALANCE = re.compile(rf"\b{either('totals.balance')}\b")
LIMIT = re.compile(rf"\b{either('totals.limit')}(?: [a-z]+){{0,4}}[ :$]*\Z")
UNIT_PRICE = re.compile(rf"(?:\b{either('totals.unit_price')}|@) \W{{0,2}}\Z")
MINUS = re.compile(r"(?:[-−](?:[a-z]{0,3} ?\$)?|\$ ?[-−])\Z")
CARD_ROW = re.compile(
    r"(?:[*•x]{1,4} ?|ending (?:in )?)\d{4}\W{0,6}\Z|\b(?:visa|mastercard|amex|paypal|venmo)\b"
)


@dataclass
class AmountCandidate:
    amount: Amount
    start: int  # The figure's row or sentence starts here.
    end: int
    label: str
    is_standing: bool  # It is a credit in the reader's favour or a limit, so no money has moved.
    features: Features

    @property
    def is_demanded(self) -> bool:
        return self.label == "final" and "=due before" in self.features.signals

    @property
    def is_labelled(self) -> bool:
        return self.label in ("part", "final", "total")


def unwrapped(folded: str) -> str:
    return WRAP.sub(r"\1 ", folded)


def candidates(folded: str, figures: list[Amount], cues: list[tuple[str, int]]) -> list[AmountCandidate]:
    """Describes each figure. One without a sign counts only if it has a label."""
    found = []
    values = [figure.value for figure in figures]
    repeats, senses = Counter(values), {sense for sense, _ in cues}
    in_instalments, subject_end = bool(INSTALMENTS.search(folded)), folded.find("\n")
    for index, figure in enumerate(figures):
        start, end = clause_around(folded, figure)
        # The words between two figures are mostly about the second.
        own_start = max(start, figures[index - 1].end if index else 0)
        following = figures[index + 1].start if index + 1 < len(figures) else len(folded)
        own_end = end if following > end else min(figure.end + 25, following)
        before, is_row = folded[own_start : figure.start], end - figure.end < 6 and end - start < 60
        label = label_of(before, is_row)
        if index and FEE_FOLLOWS.match(folded, figures[index - 1].end) and label == "other":
            label = ""  # The word belongs to the figure before.
        if any(pattern.match(folded, figure.end) for pattern in (NOT_A_PAYMENT, PER_UNIT, FEE_FOLLOWS)):
            label = "other"
        if not figure.currencies and label in ("other", ""):
            continue
        leading = {sense for sense, at in cues if own_start <= at < figure.start}
        trailing = {sense for sense, at in cues if figure.start <= at < own_end}
        is_each = bool(PER_HEAD.match(folded, figure.end))
        is_share = is_each and bool(senses & {"due", "hint"}) and not UNIT_PRICE.search(before)
        is_rate = not is_share and bool(RATE.search(folded, figure.end, figure.end + 16))
        # Accountants write a negative figure in brackets.
        is_negative = bool(MINUS.search(before) or (is_row and folded.startswith(")", figure.end)))
        says_credit = CREDIT_FOLLOWS.match(folded, figure.end) or IN_CREDIT.search(before)
        is_credit = not senses & {"refund", "received"} and bool(
            says_credit or (is_negative and "due" in leading)
        )
        marks = {
            f"label {label}": True,
            f"label {label} in a row": is_row,
            **{f"{sense} before": True for sense in leading},
            **{f"{sense} after": True for sense in trailing},
            "moves": (leading | trailing).intersection(MOVES),
            "beside another's refund": "refund" in senses and "refund" not in leading | trailing,
            "condition": any(sense == "aside" and start <= at < start + 3 for sense, at in cues),
            "balance": BALANCE.search(before),
            "balance of a bill": BALANCE.search(before) and "due" in senses,
            "card": CARD_ROW.search(before[-30:]),
            "share": DECISIVE * is_share,
            "each": is_each,
            "rate": is_rate,
            "negative": is_negative,
            "no sign": not figure.currencies,
            "in subject": figure.start < subject_end,
            "repeated": repeats[figure.value] > 1,
            "largest": figure.value == max(values),
            "first": not index,
            "last": index == len(figures) - 1,
            "far down": figure.start - figures[0].start > 2000,
            "sum": is_sum(figure.value, values[max(index - MOST_ROWS, 0) : index]),
            "an instalment": DECISIVE * (in_instalments and any(divides(figure.value, v) for v in repeats)),
            "whole of instalments": DECISIVE
            * (in_instalments and any(divides(v, figure.value) for v in repeats)),
        }
        lead = stems(before[-60:])
        words = (
            bag(lead[-5:], "b:"),
            bag(lead[-2:], "l:"),
            bag(stems(folded[figure.end : own_end][:40])[:3], "a:"),
        )
        is_standing = is_credit or bool(LIMIT.search(before))
        found.append(AmountCandidate(figure, start, end, label, is_standing, Features(signals(marks), words)))
    return found


def is_sum(value: Decimal, above: list[Decimal]) -> bool:
    """Tells whether the last rows add up to it, or would with one of them taken off as a discount."""
    for first in range(len(above) - 1):
        rows = above[first:]
        if sum(map(bool, rows)) > 1 and (sum(rows) - value) / 2 in (0, *rows[1:]):
            return True
    return False


def divides(part: Decimal, whole: Decimal) -> bool:
    return (
        part > 0
        and 2 <= round(whole / part) <= 48
        and abs(whole / round(whole / part) - part) < Decimal("0.02")
    )


def clause_around(folded: str, figure: Amount) -> tuple[int, int]:
    """Returns the span of the figure's row or sentence, with the line above when it stands alone."""
    earliest = max(figure.start - REACH, 0)
    starts = [earliest, *(stop.end() for stop in CLAUSE_END.finditer(folded, earliest, figure.start))]
    stop = CLAUSE_END.search(folded, figure.end, figure.end + REACH)
    end = stop.start() if stop else min(figure.end + REACH, len(folded))
    start = next((start for start in starts[:-5:-1] if LETTERS.search(folded, start, end)), starts[-1])
    return start, end


def label_of(before: str, is_row: bool) -> str:
    """Returns what the last label before a figure calls it.

    "Tax amount" and "shipping total" are no totals.
    """
    labels = [(sense, position) for sense, position in LABELS.find(before) if sense != "inclusive"]
    near = [sense for sense, position in labels if is_row or len(before) - position <= LABEL_DISTANCE]
    if "part" in near:
        return "part"
    if is_row and near[:1] in (["final"], ["total"]):
        return near[0]
    if is_row and near[:1] == ["other"] and "final" not in near:
        return "other"
    if near[-1:] == ["amount"] and len(near) > 1 and near[-2] != "other":
        return near[-2]
    return near[-1] if near else next((sense for sense, _ in labels[::-1] if sense != "other"), "")


def the_total(found: list[AmountCandidate], text: str, preferred: str) -> AmountCandidate | None:
    """Returns the likeliest total among the figures, or None if the total is zero.

    A balance of zero only says that it was paid.
    """
    real = [candidate for candidate in found if candidate.amount.value]
    if not real:
        return None
    # Where one instalment is named as such, the whole price is not the payment.
    if parts := [candidate.amount.value for candidate in real if candidate.label == "part"]:
        real = [each for each in real if each.amount.value < WHOLE_FROM * max(parts) or each.is_demanded]
    best = max(real, key=lambda candidate: TOTAL.chances(candidate.features)["total"])
    is_stated = best.is_labelled or "=moves" in best.features.signals
    if not is_stated and any(not zero.amount.value and zero.is_labelled for zero in found):
        return None
    return next((other for other in real if is_conversion(best, other, text, preferred)), best)


def is_conversion(first: AmountCandidate, second: AmountCandidate, text: str, preferred: str) -> bool:
    """Tells whether the second figure is the first one converted to the reader's currency.

    In "GBP 40.00 / €46.80" the reader's account saw the second: a foreign amount gets the code.
    """
    one, other = first.amount, second.amount
    if not 0 < other.start - one.end <= 9 or "\n" in text[one.end : other.start] or second.label == "other":
        return False
    if not one.currencies or not other.currencies or set(one.currencies) & set(other.currencies):
        return False
    has_code = [
        found.currencies[0] in text[max(found.start - 4, 0) : found.end + 4] for found in (one, other)
    ]
    return preferred in other.currencies or has_code == [True, False]
