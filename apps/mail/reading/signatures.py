"""Splits the signature from a message's text, so that its numbers and legal notices are not content."""

import re

from apps.text.lexicon import either

MAX_LINES = 15
MAX_CARD_LINE = 70
DELIMITER = re.compile(rf"--|{either('letters.device')}", re.I)
LEGAL_NOTICE = re.compile(either("letters.legal_notice"), re.I)
SIGN_OFF = re.compile(rf"{either('letters.sign_off')}[,.!]?", re.I)
# No signature has a postscript, a question, a price or a dated deadline.
CONTENT = re.compile(r"^p\.? ?s\b|\?(\s|$)|[$€£₹]|\d[.,]\d\d(?![\d.])|\b(by|before|due) \w+", re.I | re.M)


def split_signature(text: str) -> tuple[str, str]:
    """Returns the text and its signature. What is in doubt counts as text."""
    lines = text.split("\n")
    for start in range(max(len(lines) - MAX_LINES, 1), len(lines)):
        rest = "\n".join(lines[start:])
        if starts_signature(lines, start) and not CONTENT.search(rest):
            return "\n".join(lines[:start]).strip(), rest.strip()
    return text, ""


def starts_signature(lines: list[str], start: int) -> bool:
    if DELIMITER.fullmatch(lines[start]) or LEGAL_NOTICE.match(" ".join(lines[start : start + 4])):
        return True
    # The sign-off and the name under it stay with the text; the business card below them does not.
    above = [line for line in lines[max(start - 4, 0) : start] if line]
    if len(above) < 2 or not SIGN_OFF.fullmatch(above[-2]) or not lines[start]:
        return False
    for position in range(start, len(lines)):
        if LEGAL_NOTICE.match(" ".join(lines[position : position + 4])):
            break
        if len(lines[position]) > MAX_CARD_LINE or re.search(r"(\w+ ){3}\w+[.!]$", lines[position]):
            return False
    return True
