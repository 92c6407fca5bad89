"""Patterns for lowercase text, which Python searches much faster than it ignores case."""

import re

VARIANTS = {"İ": "i", "’": "'", "–": "-", "—": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " "}


def lowered(text: str) -> str:
    """In lowercase with plain punctuation, and every character where it was."""
    for variant, plain in VARIANTS.items():
        text = text.replace(variant, plain)
    return text.lower()


def words(*phrases: str) -> re.Pattern[str]:
    """Any of these phrases as whole words."""
    return re.compile(rf"\b(?=\S)(?:{'|'.join(phrases)})(?!\w)")


def lead_in(*phrases: str) -> re.Pattern[str]:
    """Any of these phrases, and perhaps an article, at the very end of what is searched."""
    articles = "the|on|this|next|el|las?|den|dem|zum|am|les?|ce|[oa]s?|dia|día"
    return re.compile(rf"\b(?:{'|'.join(phrases)}):? (?:(?:{articles}) ){{0,2}}$")


def follows(pattern: re.Pattern[str], text: str, position: int) -> bool:
    return bool(pattern.search(text, max(0, position - 40), position))
