"""Extracts the features that tell whether a message's amount is the reader's payment, and of what kind."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from apps.mail.models import Message
from apps.money.main_amount import AmountCandidate, candidates, the_total, unwrapped
from apps.money.phrases import MOVES, PHRASES
from apps.text.amounts import find_figures
from apps.text.folding import LINK, fold, stems
from apps.text.lexicon import folded_words
from apps.text.linear import DECISIVE, Features, bag, pairs, signals, steps
from apps.text.passages import split_forwarded
from apps.text.sentences import READ_LENGTH

QUOTE_MARK = re.compile(r"(?m)^>+ ?")
YOURS = folded_words("payments.yours")
NOT_YET = folded_words("payments.not_yet")
CLAUSE_BREAK = re.compile(r"[.,;!?] |\n")
MAX_FIGURES = 120
NEAR = 250
# A phrase counts by where it stands.
BESIDE_AMOUNT, IN_SUBJECT, NEAR_THE_ONLY_AMOUNT, NEARBY, ELSEWHERE = 1.0, 0.85, 0.6, 0.4, 0.15


@dataclass(frozen=True)
class Evidence:
    text: str
    total: AmountCandidate
    weights: dict[str, float]  # These say how strongly each sense of phrase bears on the total.
    features: Features

    @property
    def senses(self) -> set[str]:
        return {sense for sense, weight in self.weights.items() if weight}


class Figures(NamedTuple):
    text: str
    folded: str
    cues: list[tuple[str, int]]
    candidates: list[AmountCandidate]


def figures_in(text: str) -> Figures:
    text = QUOTE_MARK.sub("", LINK.sub("", text[: 4 * READ_LENGTH]))[:READ_LENGTH]
    figures = list(find_figures(text))
    if not figures:
        return Figures(text, "", [], [])
    if len(figures) > MAX_FIGURES:  # A long table has its total at one end.
        figures = figures[: MAX_FIGURES // 2] + figures[-MAX_FIGURES // 2 :]
    folded = unwrapped(fold(text))
    cues = [negated(folded, *cue) for cue in PHRASES.find(folded[: figures[-1].end + 3 * NEAR])]
    return Figures(text, folded, cues, candidates(folded, figures, cues))


def negated(folded: str, sense: str, position: int) -> tuple[str, int]:
    """Returns the cue, as "due" if it speaks of a payment that has not yet been made or received."""
    if sense in ("paid", "received"):
        before = CLAUSE_BREAK.split(folded[max(position - 30, 0) : position])[-1]
        after = CLAUSE_BREAK.split(folded[position : position + 80])[0]
        if NOT_YET.search(before + after):
            return "due", position
    return sense, position


def evidence_in(text: str, message: Message, preferred_currency: str) -> Evidence | None:
    """Returns the evidence on the text's main amount, or None if it names no amount.

    The text starts with the subject.
    """
    text, folded, cues, found = figures_in(text)
    if not (total := the_total(found, text, preferred_currency)):
        return None
    weights = weigh(cues, total, found, len(message.subject))
    moved = max(weights[sense] for sense in MOVES)
    doubt = max(weights[sense] for sense in ("unreal", "advert", "appeal"))
    near = folded[max(total.start - NEAR, 0) : total.end + NEAR // 2]
    marks = {
        **{sense: 2 * weight for sense, weight in weights.items()},
        **{f"{sense} beside": weight >= BESIDE_AMOUNT for sense, weight in weights.items()},
        f"strongest {max(MOVES, key=weights.__getitem__)}": moved > 0,
        **steps("moved", moved, 0, NEARBY, NEAR_THE_ONLY_AMOUNT),
        "moved, with nothing against": DECISIVE * (moved >= IN_SUBJECT and doubt < NEARBY),
        "in doubt": DECISIVE * (doubt >= NEAR_THE_ONLY_AMOUNT),
        f"label {total.label}": True,
        "cents": total.amount.value.as_tuple().exponent != 0,
        "no sign": not total.amount.currencies,
        "yours": YOURS.search(near),
        "forwarded": total.amount.start > len(split_forwarded(text)[0]),
        "bulk": message.is_bulk,
        "machine": message.has_machine_sender,
        "reply": message.is_reply,
        **steps("recipients", len(message.to) + len(message.cc), 0, 1, 4),
        **steps("amount", float(total.amount.value), 10_000, 200_000),
        **steps("amounts", len(found), 1, 4),
        **steps("position", total.start, 400, 1500),
        **steps("clause", total.end - total.start, 40, 140),
    }
    clause = stems(folded[total.start : total.end])
    bags = bag(clause), pairs(clause), bag(stems(near), "a:"), bag(stems(message.subject), "s:")
    return Evidence(text, total, weights, Features(signals(marks) | dict(total.features.signals), bags))


def weigh(
    cues: list[tuple[str, int]], total: AmountCandidate, found: list[AmountCandidate], subject_end: int
) -> dict[str, float]:
    """Returns each sense's weight: that of its best-placed phrase, and a little for the others."""
    same = [candidate for candidate in found if candidate.amount.value == total.amount.value]
    others = [candidate for candidate in found if candidate.amount.value != total.amount.value]
    places = defaultdict(list)
    for sense, position in cues:
        if position < subject_end:
            place = IN_SUBJECT
        elif any(candidate.start <= position < candidate.end for candidate in same):
            place = BESIDE_AMOUNT
        elif sense in MOVES and any(other.start <= position < other.end for other in others):
            place = ELSEWHERE / 2  # "Balance due $0.00" and "Last payment received $80" are about those.
        elif position < subject_end + NEAR or total.start - NEAR < position < total.end + NEAR:
            place = NEARBY if others else NEAR_THE_ONLY_AMOUNT
        else:
            place = ELSEWHERE
        places[sense].append(place)
    return defaultdict(
        float, {sense: max(all_) + 0.3 * sum(sorted(all_)[-4:-1]) for sense, all_ in places.items()}
    )
