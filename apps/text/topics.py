"""Extracts the topic words of a subject or sentence, and compares two texts by them."""

import re
from collections.abc import Collection, Set

from apps.text.dates import MONTHS, WEEKDAYS
from apps.text.folding import LINK, fold
from apps.text.lexicon import either, listed

GENERAL = set(map(fold, listed("followups.general")))
CALENDAR = set(map(fold, (*MONTHS, *WEEKDAYS)))
MONTH_NAMES = {fold(name): number for name, number in MONTHS.items() if len(name) > 3}
WORD, TOKEN = re.compile(r"[^\W\d]{3,}"), re.compile(r"\w+")
AND = re.compile(rf" {either('times.and')} ")
BARE_WORD = re.compile(r"(?<!\d )(?<!\d\. )(?<!\d de )\b[a-z]{4,}\b(?!\.? \d\d?(?!\d))")


def topic_words(text: str) -> list[str]:
    """Returns its distinct telling stems in order, without a plural's s."""
    words = WORD.findall(fold(LINK.sub("", text)))
    return list(
        dict.fromkeys(stem_of(word) for word in words if word not in GENERAL and word not in CALENDAR)
    )


def stem_of(word: str) -> str:
    return word.removesuffix("s")[:6] if word.isalpha() else word


def details(text: str) -> set[str]:
    """Returns all that could tell it from a like text: its topic, and its numbers, days and letters too."""
    return {stem_of(token) for token in TOKEN.findall(fold(text)) if token not in GENERAL}


def differ(one: Set[object], other: Set[object]) -> bool:
    """Tells whether each has something that the other lacks. One that only says more does not differ."""
    return bool(one - other and other - one)


def months_named(text: str) -> set[int]:
    """Returns the months that are no part of a date, as in "the December rent"."""
    return {MONTH_NAMES[word] for word in BARE_WORD.findall(fold(text)) if word in MONTH_NAMES}


def likeness(one: Collection[str], other: Collection[str]) -> float:
    """Returns the share of their words that two texts have in common."""
    return 2 * len(set(one) & set(other)) / (len(one) + len(other) or 1)


def covers(words: Collection[str], sentence: str) -> bool:
    """Tells whether the words name each thing of "the lease and the permit". Naming none stands for all."""
    things = [topic for part in AND.split(fold(sentence)) if (topic := topic_words(part))]
    named = [bool(set(words).intersection(thing)) for thing in things]
    return all(named) or not any(named)


def mentions_topic(text: str, topic: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(topic)}s?(?!\w)", text, re.I))
