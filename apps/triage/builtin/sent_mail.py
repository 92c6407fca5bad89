"""Finds what the reader asked for, promised and delivered in a message of their own."""

from zoneinfo import ZoneInfo

from apps.core.text import one_line
from apps.mail.models import Message
from apps.text.dates import find_days
from apps.text.folding import lowered
from apps.text.lexicon import words
from apps.text.passages import prose, split_forwarded
from apps.text.requests import intent_of
from apps.text.sentences import sentences
from apps.triage.builtin.reading import MOST_SENTENCES
from apps.triage.builtin.updates import HANDLED, OPENING_SENTENCES, said, withdrawal_in
from apps.triage.choices import SUMMARY_LENGTH
from apps.triage.models import SentMailNote

SURE_FROM = 0.6
DELIVERS, PUTS_OFF = words("followups.delivers"), words("followups.puts_off")
DECIDES = words("followups.decides")


def sent_mail_note(message: Message, zone: ZoneInfo) -> SentMailNote:
    text = "" if message.is_auto_reply or message.calendar else prose(split_forwarded(message.text)[0])
    intents = [(intent_of(sentence), sentence) for sentence in sentences(text)[:MOST_SENTENCES]]

    def clearest(kind: str) -> str:
        chance, sentence = max(((intent[kind], sentence) for intent, sentence in intents), default=(0, ""))
        return one_line(sentence, SUMMARY_LENGTH) if chance >= SURE_FROM else ""

    promise, sent = "" if message.is_away_notice else clearest("promise"), message.day_sent(zone)
    due = next((day for day in find_days(promise, sent) if day >= sent), None)
    written, request = [sentence for _, sentence in intents], clearest("request")
    is_put_off = any(PUTS_OFF.search(lowered(sentence)) for sentence in written)
    delivery = next((s for s in written if s != promise and (said(DELIVERS, s) or said(HANDLED, s))), "")
    delivery = "" if is_put_off else delivery or (message.subject if message.attached else "")
    decides = any(DECIDES.search(lowered(sentence)) or find_days(sentence, sent) for sentence in written)
    return SentMailNote(
        message=message,
        request="" if withdrawal_in(request) else request,
        promise=promise,
        due=due,
        delivery=one_line(delivery, SUMMARY_LENGTH),
        is_answer=decides and not (promise or request or is_put_off),
        withdraws=any(withdrawal_in(sentence) for sentence in written[:OPENING_SENTENCES]),
    )
