"""Tells what a subject or a sentence is about, by the words that not every message has."""

import re

from apps.text.dates import MONTHS, WEEKDAYS
from apps.text.folding import LINK, fold
from apps.text.lexicon import listed

GENERAL = set(map(fold, (*listed("followups.general"), *MONTHS, *WEEKDAYS)))
WORD = re.compile(r"[^\W\d]{3,}")
NUMBER = re.compile(r"\w*\d\w*")


def topic_words(text: str) -> list[str]:
    """Returns its distinct telling stems in order, without a plural's s."""
    words = WORD.findall(fold(LINK.sub("", text)))
    return list(dict.fromkeys(word.removesuffix("s")[:6] for word in words if word not in GENERAL))


def numbers_in(text: str) -> set[str]:
    return set(NUMBER.findall(fold(text)))


def likeness(one: list[str], other: list[str]) -> float:
    """Returns the share of their words that two texts have in common."""
    return 2 * len(set(one) & set(other)) / (len(one) + len(other) or 1)
