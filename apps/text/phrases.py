"""Defines `Phrases`, a fast matcher for several word lists, which says which list each match is from."""

import re
from collections.abc import Iterator

from apps.text.folding import unaccented
from apps.text.lexicon import NOTHING, listed

WORD = re.compile(r"[a-z]+|'ll|\d(?<!\d\d)\d?(?= ?%)")
WORD_END = r"(?!(?<=[a-z])[a-z])"


class Phrases:
    """Searches folded text for the phrases of several word lists.

    Trying at each word only the phrases with its initial is several times faster than trying all.
    """

    def __init__(self, *keys: str) -> None:
        """Loads the phrases of these word lists.

        Each key names a word list, and its last part is the sense of that list's phrases.
        """
        self.senses = {
            key.partition(".")[2]: [(phrase, initials(phrase)) for phrase in map(unaccented, listed(key))]
            for key in keys
        }
        self.patterns: dict[str, re.Pattern[str]] = {}

    def find(self, folded: str) -> Iterator[tuple[str, int]]:
        """Yields each phrase's sense and position. Of two that start together, the earlier sense wins."""
        end = 0
        for word in WORD.finditer(folded):
            start = word.start()
            if start < end:
                continue
            pattern = self.patterns.get(folded[start]) or self.compile(folded[start])
            if found := pattern.match(folded, start):
                end = found.end()
                yield str(found.lastgroup), start

    def compile(self, initial: str) -> re.Pattern[str]:
        groups = []
        for sense, phrases in self.senses.items():
            if fitting := [phrase for phrase, starts in phrases if starts & {initial, ""}]:
                groups.append(f"(?P<{sense}>{'|'.join(fitting)}){WORD_END}")
        self.patterns[initial] = re.compile("|".join(groups) or NOTHING)
        return self.patterns[initial]


def alternatives(pattern: str) -> Iterator[str]:
    """Yields the pattern, cut at each bar that no bracket encloses."""
    depth = start = 0
    for mark in re.finditer(r"\\.|\[[^\]]*\]|[()|]", pattern):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if mark[0] == "|" and not depth:
            yield pattern[start : mark.start()]
            start = mark.end()
    yield pattern[start:]


def initials(phrase: str) -> set[str]:
    """Returns the letters that a phrase can start with, or "" for any."""
    if choice := re.match(r"\(\?:((?:[^()]|\([^()]*\))*)\)(?![*{])(\??)", phrase):
        options = [*alternatives(choice[1]), *([phrase[choice.end() :]] if choice[2] else [])]
        return {letter for option in options for letter in initials(option)}
    return {phrase[0] if re.match(r"[a-z](?![?*])", phrase) else ""}
