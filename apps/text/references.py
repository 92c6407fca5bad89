"""Finds order, invoice and receipt reference numbers in a text."""

import re

from apps.text.lexicon import either

KINDS = ("order", "invoice", "receipt")
NUMBERED = "|".join(f"(?P<{kind}>{either(f'terms.{kind}_number')})" for kind in KINDS)
REFERENCE = re.compile(
    rf"\b(?:{NUMBERED})[a-z]{{0,12}}(?:[ .:#°º-]{{1,4}}{either('terms.number')}\b){{0,2}}[ .:#°º(-]{{0,5}}"
    r"(?P<number>(?=[a-z/-]{0,8}\d)[a-z\d][a-z\d/-]{2,28}[a-z\d])\b(?![.,:]\d)"
)
NO_REFERENCE = re.compile(
    r"20\d\d|\d\d?[/-]\w{1,3}[/-]\d{2,4}|20\d\d-\d\d-\d\d|\d\d?/\d\d?|\d\d?(?:st|nd|rd|th)|0+"
)


def references_in(folded: str) -> dict[str, str]:
    """Returns the first number of each kind."""
    references: dict[str, str] = {}
    for found in REFERENCE.finditer(folded):
        if not NO_REFERENCE.fullmatch(found["number"]):
            kind = next(kind for kind in KINDS if found[kind])
            references.setdefault(kind, found["number"].upper())
    return references
