from zoneinfo import ZoneInfo

from apps.core.text import one_line
from apps.mail.models import Message
from apps.mail.reading.subjects import FORWARD_PREFIX
from apps.triage.builtin.dates import find_days
from apps.triage.builtin.meetings import day_sent
from apps.triage.builtin.reading import MOST_SENTENCES
from apps.triage.builtin.requests import intent_of
from apps.triage.builtin.sentences import before_forward, sentences
from apps.triage.facts import SUMMARY_LENGTH
from apps.triage.models import OwnWords

SURE_FROM = 0.6


def own_words_of(message: Message, zone: ZoneInfo) -> OwnWords:
    text = before_forward(message.text) if FORWARD_PREFIX.match(message.subject) else message.text
    is_written = not message.is_auto_reply and not message.calendar
    intents = [(intent_of(sentence), sentence) for sentence in sentences(text)[:MOST_SENTENCES] if is_written]

    def clearest(kind: str) -> str:
        chance, sentence = max(((intent[kind], sentence) for intent, sentence in intents), default=(0, ""))
        return one_line(sentence, SUMMARY_LENGTH) if chance >= SURE_FROM else ""

    promise, sent = clearest("promise"), day_sent(message, zone)
    due = next((day for day in find_days(promise, sent) if day >= sent), None)
    return OwnWords(message=message, request=clearest("request"), promise=promise, due=due)
