"""Tells whether a sentence asks for something, promises something, or warns of a loss unless one acts."""

import re
from functools import lru_cache

from apps.text.folding import fold, lowered, stems
from apps.text.lexicon import words
from apps.text.linear import Features, Trained, bag, pairs, signals, steps

INTENTS = Trained(__file__, "sentence")
ASKS = words("requests.asks")
COURTESIES = words("requests.courtesies")
DEMANDS = words("requests.demands")
LOSS = words("requests.loss")
NOTHING_TO_DO = words("requests.no_action", "requests.nothing_to_do")
YOU = words("requests.you")
FIRST_ENDING = re.compile(r"\W*[a-z]{4,}?([a-z]{2})\b")
LONGEST = 400


def sentence_features(sentence: str) -> Features:
    text = lowered(sentence[:LONGEST])
    tokens = stems(text)
    is_question, has_you = text.rstrip("!\"') ").endswith("?"), YOU.search(text)
    opening = FIRST_ENDING.match(fold(text[:30]))
    asks, courtesy = ASKS.search(text), COURTESIES.search(text)
    marks = {
        "question": is_question,
        "asks": asks,
        "courtesy": courtesy,
        "you": has_you,
        "short question": is_question and len(tokens) < 5,
        "polite and plain": asks and not courtesy,
        "question to you": is_question and has_you,
        # A stem loses the ending that tells "revisa" from "revisamos".
        f"opens with -{opening[1] if opening else ''}": True,
        **steps("words", len(tokens), 2, 25),
    }
    # A request often opens a clause, as in "Ana, send it" or "If so, call me".
    clauses = (stems(clause[:20])[:1] for clause in text.replace(" - ", ",").split(",")[:4])
    openings = {f"^{word}": 1.0 for clause in clauses for word in clause}
    return Features(signals(marks) | openings, (bag(tokens), pairs(["^", *tokens, "."])))


@lru_cache(maxsize=256)
def intent_of(sentence: str) -> dict[str, float]:
    """Returns the chance that it is a `request`, a `promise` or `other`."""
    return INTENTS.chances(sentence_features(sentence))


def is_request(sentence: str) -> bool:
    return intent_of(sentence)["request"] > 0.5


def is_demand(sentence: str) -> bool:
    """Tells whether something is lost unless the reader acts."""
    text = lowered(sentence[:LONGEST])
    return bool(DEMANDS.search(text)) and not NOTHING_TO_DO.search(text)
