"""Strips control codes from text, shortens it to one line, pluralises counts and writes compact JSON."""

import json
import re
from collections.abc import Mapping

# Control codes could drive a terminal; zero-width and direction marks hide or reorder text;
# lone surrogates cannot be stored. The zero-width joiners stay: some scripts spell with them.
INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u00ad\u034f\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    return INVISIBLE.sub("", text)


def one_line(text: str, limit: int) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def json_line(fields: Mapping[str, object]) -> str:
    """Returns compact JSON for a prompt, where an empty field and each space would cost tokens."""
    filled = {name: value for name, value in fields.items() if value}
    return json.dumps(filled, ensure_ascii=False, separators=(",", ":"))
