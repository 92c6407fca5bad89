"""Finds the subject tags that the reader answers, such as their own subsystem on a developers' list."""

import re
from collections import Counter

from apps.mail.reading.subjects import without_prefixes

BRACKETED = re.compile(r"\[([^\]]{1,60})\]")
LABELS = re.compile(r"(?:\s*[^\s:]{1,30}(?: [^\s:]{1,20})?:)*")
WORD = re.compile(r"[^\W\d_][^\W_]+")
MOST_TAGS, LEAST_ANSWERS = 3, 3


def tags_of(subject: str) -> frozenset[str]:
    """Returns the words in brackets, each with its "[", and those before a colon: "[PATCH] net: phy: Fix"."""
    subject = without_prefixes(subject).lower()
    bracketed = WORD.findall(" ".join(BRACKETED.findall(subject)))
    labels = LABELS.match(without_prefixes(BRACKETED.sub("", subject)))
    return frozenset([*(f"[{word}" for word in bracketed), *WORD.findall(labels[0] if labels else "")])


def answered_tags(conversations: list[tuple[frozenset[str], bool]]) -> set[str]:
    """Returns the tags that the reader answers, given each conversation's tags and whether they wrote in it.

    It picks the tag that best accounts for their answers, and then others for the answers that are left. So a
    tag that only comes along with the reader's own, as "patch" does, is not picked.
    """
    chosen: set[str] = set()
    bar = min(sum(answered for _, answered in conversations) / (len(conversations) or 1), 0.5)
    for _ in range(MOST_TAGS):
        rest = [(tags, answered) for tags, answered in conversations if chosen.isdisjoint(tags)]
        seen = Counter(tag for tags, _ in rest for tag in tags)
        answers = Counter(tag for tags, answered in rest if answered for tag in tags)
        surplus = {tag: count - bar * seen[tag] for tag, count in answers.items() if count >= LEAST_ANSWERS}
        best = max(surplus, key=lambda tag: (surplus[tag], not tag.startswith("["), tag), default=None)
        if not best or surplus[best] < answers[best] / 5:
            break
        chosen.add(best)
        bar = max(bar, 0.6 * answers[best] / seen[best])
    return chosen
