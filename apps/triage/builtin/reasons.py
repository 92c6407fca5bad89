"""Says why the built-in classifier put a message in its bucket."""

from apps.mail.models import Shelf
from apps.triage.builtin.payment_and_meeting import PaymentAndMeeting
from apps.triage.builtin.reading import Reading


def reason_for(reading: Reading, facts: PaymentAndMeeting, writer: str, bucket: str) -> str:
    message, relation, reach = reading.message, reading.relation, reading.audience.reach
    is_person, is_filed = writer == "person", message.shelf in (Shelf.PROMOTIONS, Shelf.FEED)
    reasons: dict[str, list[tuple[object, str]]] = {
        "action": [
            (facts.owes, "A bill to pay."),
            (reading.cues["bounce"] and not is_person, "A message of yours did not arrive."),
            (reading.awaits_pickup and not is_person, "Something waits for you to collect it."),
            (reading.ultimatum or (reading.demand and not is_person), "Something is lost unless you act."),
            (facts.meeting and facts.meeting.rsvp, "An invitation that wants an answer."),
            (relation.own_topic and not message.is_reply, "New on a subject that you usually answer."),
            (reading.requests and is_person and reach == "alone", "A person asks you for something."),
            (reading.requests and is_person, "A person asks a group that you are in."),
            (relation.replies_to_reader, "A reply to you that seems to want an answer."),
            (relation.is_usually_answered, "From a sender whom you usually answer."),
            (True, "It reads like something that you must do."),
        ],
        "fyi": [
            (facts.meeting, "About a meeting."),
            (facts.payment, "About your money."),
            (writer == "notice", "A notice about your own affairs."),
            (relation.replies_to_reader, "A reply to you."),
            (reach == "copied", "You are only copied."),
            (
                reach == "list" and (relation.in_thread or relation.own_topic),
                "A discussion that you take part in.",
            ),
            (is_person and not reading.requests, "News, with nothing asked of you."),
            (is_person and reach != "alone", "Written to several people, and not clearly for you to answer."),
            (True, "It reads like something worth knowing."),
        ],
        "noise": [
            (facts.payment, "An ordinary receipt."),
            (reach == "list", "List traffic that does not involve you."),
            (is_filed, f"A mailing, filed in {message.get_shelf_display()}."),
            (writer == "notice", "A routine notification."),
            (reading.cues["pitch"] and not message.is_bulk, "A sales pitch."),
            (reach == "many", "Sent to many people, with nothing asked of you."),
            (is_person, "Passed around, with nothing asked of you."),
            (True, "A mailing."),
        ],
    }
    return next(reason for holds, reason in reasons[bucket] if holds)
