"""Reads the word lists in `languages/`, and builds regular expressions from them.

A text is matched against all languages at once.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from apps.text.folding import unaccented

FOLDER = Path(__file__).with_name("languages")
SEPARATOR = re.compile(r"\n| \| ")
PLACEHOLDER = re.compile(r"\{([a-z]+)\}")
FRAGMENTS = {
    "gap": r"(?: [^\s]{1,30}){0,6}? ",
    "few": r"(?: [^\s]{1,30}){0,3}? ",
    "sum": r"(?:[a-z]{0,3} ?\$|[a-z]{3} \d|\d)",
    "card": r"(?:visa|mastercard|amex|card)",
    "device": r"(?:iphone|ipad|android|ios|samsung|galaxy|phone|mobile|outlook|yahoo mail)\b.{0,30}",
    "city": "{city}",
}
NOTHING = "(?!)"
LEAD_IN_LENGTH = 40


@cache
def languages() -> dict[str, dict[str, Any]]:
    """Returns each file's tables by its language's code, English first."""
    paths = sorted(FOLDER.glob("*.toml"), key=lambda path: (path.stem != "en", path.stem))
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in paths}


def split(entry: str) -> list[str]:
    """Returns the phrases of one list, with their placeholders filled."""
    filled = PLACEHOLDER.sub(lambda name: FRAGMENTS.get(name[1]) or either(f"fragments.{name[1]}"), entry)
    return [phrase.strip() for phrase in SEPARATOR.split(filled) if phrase.strip()]


@cache
def listed(key: str) -> tuple[str, ...]:
    """Returns every language's phrases under a key such as "payments.refund"."""
    table, name = key.split(".")
    if name not in languages()["en"][table]:
        raise KeyError(f"en.toml has no list {key}")
    entries = (language.get(table, {}).get(name, "") for language in languages().values())
    return tuple(dict.fromkeys(phrase for entry in entries for phrase in split(entry)))


def merged(name: str) -> dict[str, int]:
    """Returns every language's numbered words of one kind, such as "months"."""
    tables = (language["language"].get(name, {}) for language in languages().values())
    return {word: number for table in tables for word, number in table.items()}


def either(*keys: str) -> str:
    """Returns a group that matches any phrase of these lists."""
    return f"(?:{'|'.join(phrase for key in keys for phrase in listed(key)) or NOTHING})"


def words(*keys: str) -> re.Pattern[str]:
    """Returns a pattern for these lists' phrases as whole words of `lowered` text."""
    return re.compile(rf"\b(?=\S){either(*keys)}(?!\w)")


def folded_words(*keys: str) -> re.Pattern[str]:
    """Returns a pattern for these lists' phrases as whole words of folded text."""
    return re.compile(rf"\b(?=[a-z\d]){unaccented(either(*keys))}(?![a-z])")


def lead_in(key: str) -> re.Pattern[str]:
    """Returns a pattern for a phrase, and perhaps an article, at the very end of what is searched."""
    return re.compile(rf"\b{either(key)}:? (?:{either('dates.article')} ){{0,2}}$")


def follows(pattern: re.Pattern[str], text: str, position: int) -> bool:
    return bool(pattern.search(text, max(0, position - LEAD_IN_LENGTH), position))
