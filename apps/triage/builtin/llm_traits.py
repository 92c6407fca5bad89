"""Tells which mail the LLM may skip, which buckets count as its errors, and how well a sender is known."""

from apps.triage.builtin.payment_and_meeting import PaymentAndMeeting
from apps.triage.builtin.reading import Reading
from apps.triage.choices import BUCKETS

RULED_OUT_BELOW = 0.06
PLAIN_NOISE_FROM = 0.95
FREQUENT_FROM = 3  # This counts a sender's earlier messages.


def ruled_out(chances: dict[str, float], bucket: str, writer: str) -> list[str]:
    """Returns the buckets that the message almost surely is not in.

    A receipt or a list's post can fairly be called FYI, however sure the classifier is that it is noise.
    """
    fair = {bucket, "fyi"} if bucket == "noise" and writer != "mailing" else {bucket}
    return [other for other in BUCKETS if other not in fair and chances[other] < RULED_OUT_BELOW]


def is_plain_mailing(
    reading: Reading, facts: PaymentAndMeeting, writer: str, chances: dict[str, float]
) -> bool:
    """Tells whether a mailing, routine report or list post is such clear noise that no model need see it."""
    if chances["noise"] < PLAIN_NOISE_FROM or facts.payment or facts.meeting or reading.relation.in_thread:
        return False
    if reading.is_bulk or reading.audience.reach == "list":
        return True
    # What looks typed may be a stranger's real request, which the classifier often takes for a pitch.
    if writer == "mailing" and not reading.looks_typed:
        return True
    return writer != "person" and is_never_answered(reading) and not reading.demand


def is_never_answered(reading: Reading) -> bool:
    return reading.relation.received >= FREQUENT_FROM and not reading.relation.answered


def familiarity(reading: Reading) -> str:
    """Returns a key of `Traits.Familiarity`, or nothing if the history says nothing of the sender."""
    relation = reading.relation
    kinds = {
        "answered": relation.is_usually_answered,
        "known": relation.is_known,
        "colleague": reading.audience.is_colleague,
        "unanswered": is_never_answered(reading),
    }
    return next((kind for kind, holds in kinds.items() if holds), "")
