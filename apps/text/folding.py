"""Lowercases text, strips its accents and stems its words, for matching and search."""

import re
import unicodedata
from functools import cache

PUNCTUATION = {
    "İ": "i",
    "？": "?",
    "؟": "?",
    "’": "'",
    "–": "-",
    "—": "-",
    "\u00a0": " ",
    "\u202f": " ",
    "\u2009": " ",
}
LETTERS = {"ł": "l", "ø": "o", "đ": "d", "ı": "i", "€": "$", "₹": "$", "£": "$", "¿": "?"}
SEARCH_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
ACCENT = re.compile("[\u0300-\u036f]")
NOT_ASCII = re.compile(r"[^\x00-\x7f]")
LINK = re.compile(r"<?https?://\S+")
TOKEN = re.compile(r"[a-z]+|\d+|[?!%$]")


def lowered(text: str) -> str:
    """Returns the text in lowercase with plain punctuation, and every character where it was.

    Python searches lowercase text much faster than it ignores case.
    """
    for variant, plain in () if text.isascii() else PUNCTUATION.items():
        text = text.replace(variant, plain)
    return text.lower()


def fold(text: str) -> str:
    """Returns the `lowered` text without accents, which banks drop, and with $ for the common currencies."""
    return unaccented(lowered(text))


def fold_for_search(text: str) -> str:
    """Returns the text without case or accents in any script. The stored search index is in this form."""
    text = text.casefold()
    if text.isascii():
        return text
    return ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold().translate(SEARCH_LETTERS)


def unaccented(text: str) -> str:
    return text if text.isascii() else NOT_ASCII.sub(lambda found: base_letter(found[0]), text)


@cache
def base_letter(character: str) -> str:
    base = LETTERS.get(character) or unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() else character


def stems(text: str) -> list[str]:
    """Returns each word's first six letters, which serves every language as a stemmer. A number is "0"."""
    tokens = TOKEN.findall(fold(LINK.sub(" url ", text)).replace("ß", "ss"))
    return ["0" if token.isdigit() else token[:6] for token in tokens]
