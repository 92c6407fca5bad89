"""Splits a text into sentences."""

import re

# Finders read this far. What matters in longer mail comes early, and its tail is footers.
READ_LENGTH = 12_000
WRAPPED_LINE = re.compile(r"(?m)^(.{55,80}[^.!?:\n])\n(?=[^\W_]|[$€£(\"])(?![^\n]{0,25}:\s)")
# Text that was wrapped twice leaves short lines, which go on in lowercase.
SHORT_WRAP = re.compile(r"(?<=[a-z,])(?<!\n\w,)\n(?=[a-z]+[ .,?!])")
# After one or two digits a full stop may be a German ordinal, as in "3. März".
SENTENCE_END = re.compile(
    r"\s(?:(?<=\n)\n*|(?<=[!?].)\s*"
    r"|(?<=\..)(?<!\s\d\..)(?<!\s\d\d\..)(?<!\b[DM][rs]\..)(?<!\b[A-Z]\..)\s*(?=[A-ZÀ-ÝŁŚŻ¿¡])"
    r"|(?<=[a-z]{5}\..)(?<!approx\..)(?=[a-z]))"
)


def sentences(text: str) -> list[str]:
    unwrapped = SHORT_WRAP.sub(" ", WRAPPED_LINE.sub(r"\1 ", text[:READ_LENGTH]))
    return [sentence.strip() for sentence in SENTENCE_END.split(unwrapped) if sentence.strip()]
