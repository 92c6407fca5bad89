"""Runs the payment and meeting finders, with thresholds that depend on who wrote the message and to whom."""

from dataclasses import dataclass

from apps.money.finder import find_payment
from apps.money.payment import Payment
from apps.schedule.finder import find_meeting
from apps.schedule.meeting import Meeting
from apps.text.folding import lowered
from apps.text.requests import YOU
from apps.triage.builtin.reading import Reading

# A finder must be this sure. In a mailing, amounts are prices and times are events that anybody may attend.
PAYMENT_FROM = {"person": 0.45, "notice": 0.35, "mailing": 1.0}
MEETING_FROM = {"person": 0.4, "notice": 0.4, "mailing": 1.0}
# Among colleagues and on lists, money is the firm's. But a circular to the staff may call a meeting.
PAYMENT_AT_WORK_FROM = 0.85
STAFF_MEETING_FROM = 0.75
APPEAL_FROM = 0.2
HOPELESS_FROM = 0.9


@dataclass(frozen=True)
class PaymentAndMeeting:
    payment: Payment | None
    meeting: Meeting | None

    @property
    def owes(self) -> bool:
        return self.payment is not None and self.payment.direction == "due" and not self.payment.autopay


def find_payment_and_meeting(reading: Reading, writers: dict[str, float]) -> PaymentAndMeeting:
    message, audience = reading.message, reading.audience
    payment_from, meeting_from = (
        sum(writers[writer] * bar for writer, bar in bars.items()) for bars in (PAYMENT_FROM, MEETING_FROM)
    )
    is_at_work = audience.is_colleague or audience.reach in ("list", "copied")
    if is_at_work:
        payment_from = max(payment_from, PAYMENT_AT_WORK_FROM)
    if audience.is_colleague:
        meeting_from = min(meeting_from, STAFF_MEETING_FROM)
    may_pay, may_meet = (
        payment_from < HOPELESS_FROM or message.markup,
        meeting_from < HOPELESS_FROM or message.calendar,
    )
    currency = reading.preferences.currency
    payment = find_payment(message, reading.day_sent, currency, sure_from=payment_from) if may_pay else None
    if payment and is_at_work and writers["person"] > 0.5 and not YOU.search(lowered(payment.evidence)):
        payment = None
    # An appeal may thank for a gift, but nothing that it asks for is owed.
    if payment and payment.direction == "due" and reading.cues["appeal"] and writers["mailing"] > APPEAL_FROM:
        payment = None
    return PaymentAndMeeting(
        payment, find_meeting(message, reading.zone, sure_from=meeting_from) if may_meet else None
    )
