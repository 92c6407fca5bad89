import re
import unicodedata
from itertools import pairwise

TOKEN = re.compile(r"([a-z]{1,6}|[?!%$])(?:(?<=[a-z])[a-z]+)?|\d+")  # a word's first six letters, or a mark
LINK = re.compile(r"https?://\S+")
SPELLINGS = {"’": "'", "€": "$", "£": "$", "₹": "$", "ß": "ss", "¿": "?", "—": " ", "–": " "}


def stems(text: str) -> list[str]:
    """Lowercase, without accents, and cut short, which serves five languages as a stemmer."""
    plain = LINK.sub(" url ", text.lower())
    if not plain.isascii():
        for spelling, simple in SPELLINGS.items():
            plain = plain.replace(spelling, simple)
        plain = unicodedata.normalize("NFKD", plain).encode("ascii", "ignore").decode()
    return [token or "0" for token in TOKEN.findall(plain)]


def grams(words: list[str]) -> tuple[set[str], set[str]]:
    """The words, and their pairs."""
    return set(words), set(map(" ".join, pairwise(words)))
