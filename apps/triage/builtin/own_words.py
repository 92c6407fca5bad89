"""Finds what the reader asked for and promised in a message of their own."""

from zoneinfo import ZoneInfo

from apps.core.text import one_line
from apps.mail.models import Message
from apps.text.dates import find_days
from apps.text.passages import prose, split_forwarded
from apps.text.requests import intent_of
from apps.text.sentences import sentences
from apps.triage.builtin.reading import MOST_SENTENCES
from apps.triage.facts import SUMMARY_LENGTH
from apps.triage.models import OwnWords

SURE_FROM = 0.6


def own_words_of(message: Message, zone: ZoneInfo) -> OwnWords:
    text = "" if message.is_auto_reply or message.calendar else prose(split_forwarded(message.text)[0])
    intents = [(intent_of(sentence), sentence) for sentence in sentences(text)[:MOST_SENTENCES]]

    def clearest(kind: str) -> str:
        chance, sentence = max(((intent[kind], sentence) for intent, sentence in intents), default=(0, ""))
        return one_line(sentence, SUMMARY_LENGTH) if chance >= SURE_FROM else ""

    promise, sent = "" if message.is_away_notice else clearest("promise"), message.day_sent(zone)
    due = next((day for day in find_days(promise, sent) if day >= sent), None)
    return OwnWords(message=message, request=clearest("request"), promise=promise, due=due)
