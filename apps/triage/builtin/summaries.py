"""Summarises a message by picking the sentence that best gives its request or its news."""

import re
from itertools import islice

from apps.text.folding import LINK, lowered, stems
from apps.text.lexicon import either, words
from apps.text.passages import before_footer, forwarded_body, prose, split_forwarded
from apps.text.sentences import sentences
from apps.triage.builtin.payment_and_meeting import PaymentAndMeeting
from apps.triage.builtin.reading import LEAST_REQUEST, PICKUP, Reading

BUTTON = words("letters.button", "letters.footer", "letters.device")
PLEASANTRY = words("letters.pleasantry")
GREETING = re.compile(rf"{either('letters.greeting')}\b(?:[ ,]+[\w.'-]+){{0,3}} ?[,:!.-]*$")
OPENING_GREETING = re.compile(rf"(?:{either('letters.greeting')}\b[^,:!.\n]{{0,25}}(?:[,:]| -+) )", re.I)
CODE = re.compile(r"[{}|\\]|\w_\w.*(?:=|;$)|</?[a-z!-]+[ >]|\w=[\"\w#]|[-=*_~/#]{4}|^\W*\w+(?:/[\w.-]+){2}")
HEADER = re.compile(rf"{either('quotes.from', 'quotes.to', 'quotes.date', 'quotes.subject')} ?:|cc:")
CONDITION = words("meetings.condition")
ENOUGH_WORDS = 6
MOST_CANDIDATES = 6


def summary_of(reading: Reading, facts: PaymentAndMeeting, bucket: str) -> str:
    message = reading.message
    if message.left_out and not message.full_text:
        return message.left_out
    written = [sentence.text for sentence in reading.sentences]
    if bucket == "action" and not facts.owes and (request := clearest_request(reading, written)):
        return request
    if facts.payment:
        return facts.payment.evidence
    told = most_informative(written, message.subject)
    if reading.forwarded and not message.is_reply and len(told.split()) < ENOUGH_WORDS:
        body = before_footer(LINK.sub("", prose(split_forwarded(forwarded_body(reading.forwarded))[0])))
        told = most_informative(sentences(body), message.subject) or told
    return told or message.left_out or message.subject


def clearest_request(reading: Reading, written: list[str]) -> str:
    """Returns the sentence that asks most clearly, or nothing.

    A request of a few words, such as "Interested?", comes with the sentence that it is about.
    """
    if reading.awaits_pickup:
        pickups = [each for each in [reading.message.subject, *written] if PICKUP.search(lowered(each))]
        if pickups:
            return next((sentence for sentence in pickups[1:] if sentence.endswith(".")), pickups[0])
    is_new_topic = reading.relation.own_topic and not reading.message.is_reply
    # "If you cannot come, call me" is seldom the point of a message.
    likely = (
        sentence for sentence in reading.asking if sentence.request > LEAST_REQUEST or "?" in sentence.text
    )
    ranked = sorted(
        likely, key=lambda sentence: 0.3 * bool(CONDITION.match(lowered(sentence.text))) - sentence.request
    )
    asked = [
        reading.ultimatum and reading.ultimatum[0],
        reading.demand,
        *(() if is_new_topic else (sentence.text for sentence in ranked)),
    ]
    usable = [sentence for sentence in asked if sentence and sentence in written and is_prose(sentence)]
    if not usable:
        return ""
    request = next((sentence for sentence in usable[:2] if len(sentence.split()) >= ENOUGH_WORDS), usable[0])
    position = written.index(request)
    if len(request.split()) < ENOUGH_WORDS:
        if lead := [sentence for sentence in written[:position] if is_informative(sentence)][-1:]:
            return f"{without_greeting(lead[0])} {request}"
        return " ".join([without_greeting(request), *filter(is_informative, written[position + 1 :][:1])])
    return without_greeting(request)


def most_informative(written: list[str], subject: str) -> str:
    """Returns a sentence that comes early, is on the subject without being it, and is concrete."""
    topic = {word for word in stems(subject) if len(word) > 3}
    candidates = list(islice(filter(is_informative, written), MOST_CANDIDATES))

    def worth(sentence: str) -> float:
        tokens = set(stems(sentence))
        return (
            min(len(tokens & topic), 2) / 2
            + ("0" in tokens) / 2
            + 2 * (len(tokens) >= ENOUGH_WORDS)
            + 2 * sentence.rstrip("\"')”").endswith((".", "!", "?"))  # A button or a heading has no stop.
            - 4 * (sentence in subject)
            - 0.9 * candidates.index(sentence)
        )

    brief = (sentence for sentence in written if is_prose(sentence) and sentence[-1] in ".!?")
    return without_greeting(max(candidates, key=worth, default=next(brief, "")))


def is_prose(sentence: str) -> bool:
    text = lowered(sentence)
    is_mostly_letters = sum(map(str.isalpha, text)) > len(text) / 2
    return is_mostly_letters and not (
        CODE.search(text) or HEADER.match(text) or BUTTON.search(text) or GREETING.match(text)
    )


def is_informative(sentence: str) -> bool:
    return len(sentence.split()) >= 3 and is_prose(sentence) and not PLEASANTRY.search(lowered(sentence[:60]))


def without_greeting(sentence: str) -> str:
    greeting = OPENING_GREETING.match(sentence)
    rest = sentence[greeting.end() :] if greeting else ""
    return rest[:1].upper() + rest[1:] if len(rest.split()) >= 3 else sentence
