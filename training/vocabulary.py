"""Picks the words that the published weights may hold, so that no name from real training mail leaks."""

import re
from collections import Counter

from apps.text.folding import stems
from training.samples import Sample

LEAST_TEXTS = 3
LOWERCASE_WORD = re.compile(r"(?<![\w@./'-])[^\W\dA-ZÀ-ÝŁŚŻ]+(?![\w@]|\.\w)|(?<=\w')[a-z]+")
# German writes its nouns with a capital, as it does names, but only a noun follows an article.
GERMAN_NOUN = re.compile(r"\b(?:d(?:er|ie|as|en|em)|(?:ein|Ihr|dein|unser)\w{0,2}) ([A-ZÄÖÜ]\w+)")
ALWAYS = {
    "0",
    "?",
    "!",
    "%",
    "$",
    "^",
    ".",
    "i",
    "url",
    *stems("Monday Tuesday Wednesday Thursday Friday FYI RSVP"),
}


def common_words(samples: list[Sample], sentences: list[str]) -> set[str]:
    """Returns the words that several of the project's own invented texts write in lowercase, so no name."""
    texts = [(sample.reading.message.content, sample.language) for sample in samples if not sample.is_real]
    seen: Counter[str] = Counter()
    for text, language in [*texts, *((sentence, "") for sentence in sentences)]:
        nouns = GERMAN_NOUN.findall(text) if language == "de" else []
        seen.update(set(stems(" ".join([*LOWERCASE_WORD.findall(text), *nouns]))))
    return ALWAYS | {word for word, count in seen.items() if count >= LEAST_TEXTS}


def is_allowed(feature: str, vocabulary: set[str]) -> bool:
    return feature.startswith("=") or set(re.sub(r"^(?:\w:|\^(?! ))", "", feature).split()) <= vocabulary
