"""Finds the day by which a sentence wants something done."""

import re
from datetime import date, timedelta

from apps.text.dates import Day, DayKind, find_mentions
from apps.text.folding import lowered
from apps.text.lexicon import either, words

BEFORE = words("deadlines.before")
UNTIL = words("deadlines.until")
AFTER = re.compile(rf",? (?:\w+ )?{either('deadlines.after')}\b")
NOT_BEFORE = words("deadlines.not_before")
# Between "by" and its day stand a time or a few small words, and never a name or another clause.
TIME = r"\d\d?(?:[:.h]\d\d)? ?(?:[apAP]\.?[mM]\.?|Uhr)?,?"
FILLER = re.compile(rf"(?:[ :(]+(?:(?![A-Z][a-z])[^\W\d]{{1,10}}\.?|{TIME})){{0,5}}[ ,:(]*")
LONGEST, MOST_CUES = 600, 20
FURTHEST = timedelta(days=370)


def find_deadline(sentences: list[str], sent: date) -> date | None:
    """Returns the first day, from `sent` on, that a word such as "by" or "due" introduces.

    "Until" yields to the others: "I am away until Monday, so sign it by Friday".
    """
    for sentence in sentences:
        text = lowered(sentence[:LONGEST])
        found = (*BEFORE.finditer(text), *UNTIL.finditer(text))
        cues = [cue for cue in found if not NOT_BEFORE.match(text, cue.start())][:MOST_CUES]
        days = find_mentions(text, sent) if cues or AFTER.search(text) else []
        introduced = [day for cue in cues for day in days if introduces(cue, day, sentence)]
        for day in [*introduced, *(day for day in days if AFTER.match(text, day.end))]:
            # "By Friday", written on a Friday, is more safely today than in a week.
            due = sent if day.kind == DayKind.WEEKDAY and sent in day.readings else day.readings[0]
            if sent <= due <= sent + FURTHEST:
                return due
    return None


def introduces(cue: re.Match[str], day: Day, text: str) -> bool:
    return cue.start() < day.end and (
        day.start <= cue.end() or bool(FILLER.fullmatch(text, cue.end(), day.start))
    )
