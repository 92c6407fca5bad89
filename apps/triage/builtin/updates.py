"""Detects wording that withdraws, settles, extends or renews an earlier request.

`followups/updates.py` works out which request is meant.
"""

import re
from datetime import date

from apps.text.dates import find_mentions
from apps.text.folding import lowered
from apps.text.lexicon import words
from apps.triage.builtin.reading import Reading
from apps.triage.models import Traits

WITHDRAWN, HANDLED, EXTENDED, RENEWED = (words(f"followups.{name}") for name in Traits.Update.values)
DOUBT, FOR_NOW, OWN_PART = words("followups.doubt"), words("followups.for_now"), words("followups.own_part")
PRONOUN, THE_DEADLINE = words("followups.pronoun"), words("followups.the_deadline")
CLAUSE_END = re.compile(r"[.,;:!(]| - ")
# Such news opens a message. Further down, the same words are about something else.
OPENING_SENTENCES = 4


def said(phrases: re.Pattern[str], sentence: str) -> re.Match[str] | None:
    """Returns the phrase if the sentence states it outright, with no question, denial or condition."""
    text = lowered(sentence)
    found = None if "?" in text else phrases.search(text)
    return found if found and not DOUBT.search(phrases.sub("", text)) else None


def withdrawal_in(sentence: str) -> re.Match[str] | None:
    return None if FOR_NOW.search(lowered(sentence)) else said(WITHDRAWN, sentence)


def clause_around(phrase: re.Match[str]) -> tuple[str, str]:
    text = phrase.string
    return CLAUSE_END.split(text[: phrase.start()])[-1], CLAUSE_END.split(text[phrase.end() :])[0].strip()


def object_of(phrase: re.Match[str]) -> str:
    """Returns what is withdrawn or dealt with, if the clause names it."""
    before, after = clause_around(phrase)
    return f"{before} {'' if PRONOUN.match(after) else after}".strip()[:200]


def only_withdraws(reading: Reading) -> bool:
    """Tells "please disregard my last message" from a request, which it is worded like."""
    withdrawals = {each.text for each in reading.sentences[:OPENING_SENTENCES] if withdrawal_in(each.text)}
    return bool(withdrawals) and withdrawals.issuperset(reading.requests) and not is_renewal(reading)


def is_renewal(reading: Reading) -> bool:
    return any(RENEWED.search(lowered(each.text)) for each in reading.sentences[: 2 * OPENING_SENTENCES])


def note_update(traits: Traits, reading: Reading) -> None:
    written = [sentence.text for sentence in reading.sentences[: 2 * OPENING_SENTENCES]]
    if not reading.message.is_reply:
        written.insert(0, reading.message.subject)
    for at, sentence in enumerate(written):
        if (phrase := said(EXTENDED, sentence)) and (day := new_day(written[at : at + 2], reading.day_sent)):
            before, after = clause_around(phrase)
            about = "" if THE_DEADLINE.search(phrase.string) else f"{before} {phrase[0]} {after}"
            traits.update, traits.new_deadline, traits.update_about = Traits.Update.EXTENDED, day, about[:200]
            return
    opening = written[:OPENING_SENTENCES]
    # Who says "I have sent mine" has not done the reader's part.
    handled = [said(HANDLED, text) for text in opening if not OWN_PART.search(lowered(text))]
    if is_renewal(reading):
        traits.update = Traits.Update.RENEWED
    elif found := list(filter(None, map(withdrawal_in, opening))):
        traits.update, traits.update_about = Traits.Update.WITHDRAWN, " ".join(map(object_of, found)).strip()
    elif found := list(filter(None, handled)):
        traits.update, traits.update_about = Traits.Update.HANDLED, " ".join(map(object_of, found)).strip()


def new_day(sentences: list[str], sent: date) -> date | None:
    """Returns a sentence's last day, since "from the 5th to the 12th" ends on the new one."""
    last = (mention for text in sentences for mention in find_mentions(lowered(text), sent)[-1:])
    return next((mention.readings[0] for mention in last if mention.readings[0] >= sent), None)
