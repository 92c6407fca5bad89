"""The words of a first verdict."""

import re

from apps.mail.models import Shelf
from apps.triage.builtin.reading import Reading
from apps.triage.builtin.words import stems

FILLER = re.compile(
    r"(hi|hello|hey|dear|hola|hallo|liebe|sehr geehrte|bonjour|salut|olá|oi)\b.{0,30}$|https?://\S+$"
    r"|.{0,40}\b(view .*browser|unsubscribe|hope (you|this|all)|espero que|j'espère|ich hoffe)",
    re.I,
)


def summary_of(reading: Reading, bucket: str) -> str:
    """The message's own most telling sentence."""
    message = reading.message
    if bucket == "action" and not reading.owes:
        asked = [*filter(None, [reading.demand]), *reading.requests]
        if told := [sentence for sentence in asked if sentence != message.subject]:
            return next((sentence for sentence in told if len(sentence.split()) >= 5), told[0])
    if reading.payment:
        return reading.payment.evidence
    subject = {word for word in stems(message.subject) if len(word) > 3}
    candidates = [line for line in reading.sentences[:8] if len(line.split()) >= 5 and not FILLER.match(line)]

    def telling(line: str) -> float:
        """Early, on the subject without being it, and concrete."""
        words = set(stems(line))
        return (
            min(len(words & subject), 2) * (line != message.subject)
            + ("0" in words) / 2
            - candidates.index(line) * 0.8
        )

    return max(candidates, key=telling, default=message.left_out or message.text or message.subject)


def reason_for(reading: Reading, bucket: str) -> str:
    message, payment = reading.message, reading.payment
    is_filed = message.shelf in (Shelf.PROMOTIONS, Shelf.FEED)
    reasons: dict[str, list[tuple[object, str]]] = {
        "action": [
            (reading.owes, "A bill to pay."),
            (reading.demand, "Something is lost unless you act."),
            (reading.meeting and reading.meeting.rsvp, "An invitation that wants an answer."),
            (reading.requests and not reading.automatic, "A person asks you for something."),
            (True, "It reads like something that you must do."),
        ],
        "fyi": [
            (reading.meeting, "About a meeting."),
            (payment, "About your money."),
            (reading.copied, "You are only copied."),
            (not reading.automatic and not reading.requests, "News, with nothing asked of you."),
            (True, "It reads like something worth knowing."),
        ],
        "noise": [
            (reading.is_pitch, "A sales pitch."),
            (payment, "An ordinary receipt."),
            (is_filed, f"Filed in {message.get_shelf_display()}, with nothing asked of you."),
            (message.is_bulk, "Sent in bulk, with nothing asked of you."),
            (reading.automatic, "A routine notification."),
            (True, "It reads like marketing or a routine notice."),
        ],
    }
    return next(reason for holds, reason in reasons[bucket] if holds)
