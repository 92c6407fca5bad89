"""Finds what a message says of an earlier request: that it is withdrawn, dealt with or due later."""

import re

from apps.text.dates import find_mentions
from apps.text.folding import lowered
from apps.text.lexicon import words
from apps.triage.builtin.reading import Reading
from apps.triage.models import Traits

WITHDRAWN, HANDLED, EXTENDED = (words(f"followups.{name}") for name in Traits.Update.values)
DOUBT = words("followups.doubt")
PRONOUN = words("followups.pronoun")
CLAUSE_END = re.compile(r"[.,;:!(]| - |$")
# Such news opens a message. Further down, the same words are about something else.
OPENING_SENTENCES = 4


def said(phrases: re.Pattern[str], sentence: str) -> re.Match[str] | None:
    """Returns the phrase if the sentence states it outright, with no question, denial or condition."""
    text = lowered(sentence)
    found = None if "?" in text else phrases.search(text)
    return found if found and not DOUBT.search(phrases.sub("", text)) else None


def object_of(phrase: re.Match[str]) -> str:
    rest = CLAUSE_END.split(phrase.string[phrase.end() :], maxsplit=1)[0].strip()
    return "" if PRONOUN.match(rest) else rest[:200]


def only_withdraws(reading: Reading) -> bool:
    """ "Please disregard my last message" is worded like a request, and is none."""
    opening = (sentence.text for sentence in reading.sentences[:OPENING_SENTENCES])
    withdrawals = {text for text in opening if said(WITHDRAWN, text)}
    return bool(withdrawals) and withdrawals.issuperset(reading.requests)


def note_update(traits: Traits, reading: Reading) -> None:
    written = [sentence.text for sentence in reading.sentences[: 2 * OPENING_SENTENCES]]
    if not reading.message.is_reply:
        written.insert(0, reading.message.subject)
    for at, sentence in enumerate(written):
        if said(EXTENDED, sentence):
            # "From the 5th to the 12th" ends on the new day.
            last = (find_mentions(lowered(near), reading.day_sent)[-1:] for near in written[at : at + 2])
            days = (mention.readings[0] for found in last for mention in found)
            if day := next((day for day in days if day >= reading.day_sent), None):
                traits.update, traits.new_deadline = Traits.Update.EXTENDED, day
                traits.update_about = " ".join(written[at : at + 2])[:400]
                return
    for update, phrases in ((Traits.Update.WITHDRAWN, WITHDRAWN), (Traits.Update.HANDLED, HANDLED)):
        if found := [phrase for text in written[:OPENING_SENTENCES] if (phrase := said(phrases, text))]:
            traits.update, traits.update_about = update, " ".join(map(object_of, found)).strip()
            return
