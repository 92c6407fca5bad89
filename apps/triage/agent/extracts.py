"""Shortens a message for a model, and keeps the sender's own text apart from forwarded text."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from apps.core.text import one_line
from apps.mail.models import Message
from apps.text.amounts import find_amounts
from apps.text.dates import find_days
from apps.text.folding import lowered
from apps.text.links import URL
from apps.text.passages import before_footer, forwarded_body, has_patch, prose, split_forwarded
from apps.text.requests import LOSS, is_demand, is_request
from apps.text.sentences import sentences

LINE_LENGTH, EXTRACT_LENGTH, WHOLE_LENGTH = 160, 480, 2500
SLACK = 1.25  # A text that is only this much too long goes whole, which spares a second reading.
LONGEST_SENTENCE = 200
USUAL_FOOTER = 600
RULE = re.compile(r"([^\w\s])(?: ?\1){3,}")


@dataclass(frozen=True)
class Extract:
    text: str
    forwarded: str
    quoted: str
    attached: str
    is_cut: bool


def extract_of(message: Message, sent: date, length: int) -> Extract:
    own, earlier = split_forwarded(without_long_links(message.text))
    written = prose(own)
    text = before_footer(written)
    # A reply's unmarked history looks like a forward, but matters as little as any other quotation.
    passed_on = forwarded_body(earlier) if earlier else ""
    forwarded, quoted = ("", passed_on) if message.is_reply else (before_footer(passed_on), "")
    parts = [text, forwarded, message.attached]
    shown, room = [], length
    for position, part in enumerate(parts):
        share = room * 2 // 3 if any(parts[position + 1 :]) else room
        shown.append(shortened(part, sent, max(share, length // 3)))
        room -= len(shown[-1])
    lost_much = len(written) - len(text) > USUAL_FOOTER
    return Extract(
        text=shown[0] + " [patch]" * has_patch(own),
        forwarded=shown[1],
        quoted=one_line(quoted or message.quoted, length // 5),
        attached=shown[2],
        is_cut=lost_much or any(short != plain(part) for short, part in zip(shown, parts, strict=True)),
    )


def plain(text: str) -> str:
    return one_line(RULE.sub(" ", text), len(text) + 1)


@lru_cache(maxsize=256)  # An extract is made to size its batch, and again for the prompt.
def shortened(text: str, sent: date, length: int) -> str:
    """Returns the opening, and the sentences that hold a consequence, a request, an amount or a date."""
    if len(whole := plain(text)) <= length * SLACK:
        return whole
    lines = list(dict.fromkeys(one_line(plain(line), LONGEST_SENTENCE) for line in sentences(text)))
    later = [line for line in lines if line not in whole[: length // 3]]
    searches: list[tuple[Callable[[str], object], list[str]]] = [
        (lambda line: is_demand(line) or LOSS.search(lowered(line)), later),
        (is_request, later),
        (find_amounts, later[::-1]),  # A total comes last.
        (lambda line: find_days(line, sent), later),
    ]
    chosen, room = set(), length - length // 3
    for is_telling, candidates in searches:
        for line in candidates:
            if len(line) <= room and line not in chosen and is_telling(line):
                chosen.add(line)
                room -= len(line)
    telling = [line for line in later if line in chosen]
    opening = whole[: length // 3 + room]
    for line in telling:  # The opening stops where the first of them begins.
        opening = opening.partition(line[:40])[0]
    if " " in opening[-20:]:
        opening = opening.rpartition(" ")[0]
    return " … ".join(filter(None, [opening, *telling]))


def without_long_links(text: str) -> str:
    """Replaces long URLs with "[link]": tracking addresses cost dozens of tokens and say nothing."""
    return URL.sub(lambda link: link[0] if len(link[0]) <= 80 else "[link]", text)
