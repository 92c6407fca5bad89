import re
import unicodedata
from itertools import pairwise

STEM_LENGTH = 6
TOKEN = re.compile(r"[a-z]+|\d+|[?!%$]")
LINK = re.compile(r"https?://\S+")
SPELLINGS = str.maketrans({"’": "'", "€": "$", "£": "$", "₹": "$", "ß": "ss", "¿": "?", "—": " ", "–": " "})


def stems(text: str) -> list[str]:
    """Lowercase, without accents, and cut short, which serves five languages as a stemmer."""
    plain = LINK.sub(" url ", text.lower())
    if not plain.isascii():
        plain = unicodedata.normalize("NFKD", plain.translate(SPELLINGS)).encode("ascii", "ignore").decode()
    return ["0" if token[0].isdigit() else token[:STEM_LENGTH] for token in TOKEN.findall(plain)]


def grams(words: list[str]) -> tuple[set[str], set[str]]:
    """The words, and their pairs."""
    return set(words), set(map(" ".join, pairwise(words)))
