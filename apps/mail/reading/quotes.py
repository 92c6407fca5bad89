"""Sets a reply's own words apart from the history that it quotes."""

import re

from apps.mail.reading.subjects import FORWARD_PREFIX
from apps.text.lexicon import either

FORWARD_LINE = re.compile(rf"-* ?{either('quotes.forwarded')}:? ?-*", re.I)
ATTRIBUTION = re.compile(rf"(?=.*(\d{{4}}|\d:\d\d|@)){either('quotes.attribution')}:", re.I)
ORIGINAL_MESSAGE = re.compile(rf"-{{2,}} ?{either('quotes.original')} ?-{{2,}}", re.I)
# It must have a subject, since an itinerary has From and Date too.
HEADER_BLOCK = re.compile(rf"{either('quotes.from')} ?: .*\n(.+\n){{1,5}}{either('quotes.subject')} ?:", re.I)
LOOK_AHEAD = 7


def split_quoted(text: str, subject: str, *, is_reply: bool) -> tuple[str, str]:
    """(own text, quoted text). Answers written between or below quoted lines are own text."""
    # What is forwarded is the point of the message, and a newsletter's block quotes are its own.
    if FORWARD_PREFIX.match(subject) or not (is_reply or "\n>" in text):
        return text, ""
    lines = text.split("\n")
    own: list[str] = []
    quoted: list[str] = []
    position = 0
    while position < len(lines):
        ahead = lines[position : position + LOOK_AHEAD]
        if FORWARD_LINE.fullmatch(ahead[0]):
            own += lines[position:]
            break
        attribution = attribution_length(ahead)
        history_is_marked = any(line.startswith(">") for line in ahead[attribution:])
        if not history_is_marked and not is_reply:
            attribution = 0  # someone is being cited, not answered
        unmarked_history = (attribution and not history_is_marked) or HEADER_BLOCK.match("\n".join(ahead))
        if is_reply and (unmarked_history or ORIGINAL_MESSAGE.fullmatch(ahead[0])):
            quoted += lines[position:]
            break
        is_reply = is_reply or bool(attribution)
        length = attribution or 1
        (quoted if attribution or (is_reply and ahead[0].startswith(">")) else own).extend(ahead[:length])
        position += length
    return "\n".join(own).strip(), "\n".join(quoted).strip()


def attribution_length(lines: list[str]) -> int:
    """How many lines an "On Monday, Ana wrote:" takes here. Mail programs wrap it."""
    for length in (1, 2):
        candidate = " ".join(lines[:length])
        if candidate.endswith(":") and ATTRIBUTION.fullmatch(candidate):
            return length
    return 0
