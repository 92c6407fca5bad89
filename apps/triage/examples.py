"""Finds the corrected messages that resemble a new one, to bias the classifier and to show to the LLM."""

from dataclasses import dataclass

from apps.mail.models import Message
from apps.text.folding import stems
from apps.triage.models import Correction

MOST_CORRECTIONS = 500
SIMILAR_FROM = 0.5
PULL = 8  # These log-odds are added for a message just like a corrected one.


@dataclass(frozen=True)
class Example:
    message: Message
    bucket: str
    words: frozenset[str]


def telling_words(message: Message) -> frozenset[str]:
    return frozenset(word for word in stems(f"{message.subject} {message.text[:400]}") if len(word) > 3)


def load_examples() -> list[Example]:
    corrections = Correction.objects.select_related("message").order_by("-at")[:MOST_CORRECTIONS]
    return [Example(c.message, c.bucket, telling_words(c.message)) for c in corrections]


def similar(examples: list[Example], message: Message) -> list[tuple[float, Example]]:
    """Returns the examples that resemble the message, the most alike first, and of equals the latest.

    The same sender alone is not enough: a shop sends all kinds.
    """
    words = telling_words(message) if examples else frozenset()
    found = []
    for example in (example for example in examples if example.message != message):
        shared = 2 * len(words & example.words) / (len(words) + len(example.words) or 1)
        origin = 0.2 * (example.message.party == message.party)
        origin += 0.2 * (example.message.sender_email == message.sender_email)
        if (likeness := origin + shared * (1 - origin)) >= SIMILAR_FROM:
            found.append((likeness, example))
    return sorted(found, key=lambda pair: -pair[0])


def bias_from_corrections(examples: list[Example], message: Message) -> dict[str, float]:
    """Returns the log-odds that the likest example adds to its bucket."""
    return {example.bucket: PULL * likeness for likeness, example in similar(examples, message)[:1]}
