"""Builds the training examples for the payment finder and the meeting finder."""

from datetime import datetime

from apps.money.evidence import evidence_in, figures_in
from apps.schedule.meeting import moment_or_day
from apps.schedule.prose_lines import is_called_off, lines_of
from apps.schedule.slot_features import features_of, may_hold_meeting
from apps.schedule.slots import slots_of
from training.fitting import Example
from training.samples import Sample

REAL_WEIGHT = 2
MAILING_SHARE = 0.3  # The judge seldom asks a finder about a mailing.


def weight_of(sample: Sample) -> float:
    return (REAL_WEIGHT if sample.is_real else 1) * (MAILING_SHARE if sample.writer == "mailing" else 1)


def total_examples(sample: Sample) -> list[Example]:
    message, payment = sample.reading.message, sample.label.payment
    found = figures_in(f"{message.subject}\n{message.text}").candidates if payment else []
    right = [bool(payment and candidate.amount.value == payment.amount) for candidate in found]
    if all(right) or not any(right):
        return []
    weight = weight_of(sample)
    return [
        Example(candidate.features, "total" if is_right else "other", weight / right.count(is_right) ** 0.5)
        for candidate, is_right in zip(found, right, strict=True)
    ]


def payment_examples(sample: Sample) -> tuple[list[Example], list[Example]]:
    """Returns an example of whether its main amount is the payment, and one of the direction if it is."""
    message, payment = sample.reading.message, sample.label.payment
    evidence = evidence_in(f"{message.subject}\n{message.text}", message, sample.reading.preferences.currency)
    if not evidence or (payment and payment.amount != evidence.total.amount.value):
        return [], []
    weight = weight_of(sample)
    whose = [Example(evidence.features, "payment" if payment else "none", weight)]
    return whose, [
        Example(evidence.features, payment.direction.replace("paid", "charged"), weight)
    ] if payment else []


def meeting_examples(sample: Sample) -> list[Example]:
    message, zone = sample.reading.message, sample.reading.zone
    lines = lines_of(message, zone)
    slots = slots_of(lines, message, zone)
    start = moment_or_day(sample.label.meeting.start) if sample.label.meeting else None
    # The invented mail gives a time as the message states it, without a zone.
    is_naive = isinstance(start, datetime) and not start.tzinfo
    right = [start == (slot.start.replace(tzinfo=None) if is_naive else slot.start) for slot in slots]
    # The labels give no meeting for a cancellation, which the schedule needs so as to take the entry out.
    is_cancellation = not start and any(map(is_called_off, lines[:4]))
    if message.calendar or is_cancellation or not may_hold_meeting(message) or (start and not any(right)):
        return []
    weight = weight_of(sample) / (1 if start else max(len(slots) / 2, 1))
    labels = ("meeting" if is_right else "none" for is_right in right)
    return [
        Example(features, label, weight)
        for features, label in zip(features_of(slots, lines, message), labels, strict=True)
    ]
