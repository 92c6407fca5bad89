"""Text without case or accents, which banks drop and which make patterns slow."""

import re
import unicodedata

PLAIN = bytes(ord(unicodedata.normalize("NFD", chr(code).lower())[0]) for code in range(256))
LOOKALIKES = {"’": "'", "–": "-", "—": "-", "\xa0": " ", "\u202f": " ", "€": "$", "₹": "$", "£": "$"}


def fold(text: str) -> str:
    """Of the same length, so that a position holds in both."""
    for fancy, plain in LOOKALIKES.items():
        text = text.replace(fancy, plain)
    return text.encode("latin-1", "replace").translate(PLAIN).decode("latin-1")


def words(*phrases: str) -> re.Pattern[str]:
    """A pattern for any of these phrases as whole words of folded text."""
    return re.compile(rf"\b(?=[a-z\d])(?:{'|'.join(phrases)})(?![a-z])")
