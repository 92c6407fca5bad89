"""Implements the built-in classifier, which assesses a message's bucket, summary, payments and meetings.

It weighs who wrote, to whom, and only then what they say. It is offline, and always gives the same result.
"""

from dataclasses import replace
from datetime import date
from typing import cast
from zoneinfo import ZoneInfo

from apps.core.models import Preferences
from apps.core.text import one_line
from apps.joins.models import Judge
from apps.mail.models import Message, Shelf
from apps.money.further_payments import with_further_payments
from apps.newsletters.finder import find_headlines
from apps.people.history import Relation
from apps.schedule.journeys import find_journeys
from apps.schedule.parcels import Parcel, find_parcel
from apps.text.folding import lowered
from apps.text.lexicon import words
from apps.text.linear import likeliest
from apps.text.topics import mentions_topic
from apps.triage.assessments import Assessment
from apps.triage.builtin.bounces import bounce_summary
from apps.triage.builtin.buckets import bucket_chances, likeliest_bucket
from apps.triage.builtin.categories import category_of
from apps.triage.builtin.impersonation import addresses_an_ai, why_suspicious
from apps.triage.builtin.llm_traits import familiarity, is_plain_mailing, ruled_out
from apps.triage.builtin.payment_and_meeting import PaymentAndMeeting, find_payment_and_meeting
from apps.triage.builtin.reading import OPENING, Reading
from apps.triage.builtin.reasons import reason_for
from apps.triage.builtin.request_traits import note_request
from apps.triage.builtin.summaries import summary_of
from apps.triage.builtin.updates import note_update, only_withdraws
from apps.triage.builtin.writers import writer_chances, writer_features
from apps.triage.choices import SUMMARY_LENGTH, USUAL_IMPORTANCE, Bucket
from apps.triage.models import Judgment, Traits

# Raise this with any change to the weights, the word lists or the finders. Stored mail is then sorted again.
VERSION = 6
SURELY_ACTION_FROM = 0.75
SURELY_MAILING_FROM = 0.8
LEAST_STORIES = 3
OFFER = words("requests.offer")
URGENT = words("requests.urgent")
DIRECTNESS = {"alone": 6, "few": 3}


def assess(
    message: Message,
    preferences: Preferences,
    zone: ZoneInfo,
    relation: Relation | None = None,
    taught: dict[str, float] | None = None,
) -> Assessment:
    """Returns the built-in classifier's assessment of a message.

    `taught` holds the log-odds that the reader's corrections of like mail add to a bucket.
    """
    reading = Reading(message, preferences, zone, relation or Relation())
    features = writer_features(reading)
    writers = writer_chances(reading, features)
    writer = likeliest(writers)
    # What a bounce repeats is the reader's own bill or invitation.
    bounce = bounce_summary(reading)
    facts = PaymentAndMeeting(None, None) if bounce else find_payment_and_meeting(reading, writers)
    chances = bucket_chances(reading, facts, writers, taught or {})
    is_stranger = not (reading.relation.is_known or reading.audience.is_colleague or message.calendar)
    if is_stranger and writer != "notice" and likeliest(chances) == "noise":
        facts = replace(facts, meeting=None)  # A time that cold mail proposes is no appointment.
    parcel = None if bounce else parcel_of(reading, writers)
    if taught and (moved := cast(Bucket, likeliest(chances))) in taught:
        bucket, reason = moved, "Like mail that you moved here."
    elif bounce:
        bucket, reason = "action", "A message of yours did not arrive."
    elif parcel and parcel.needs_reader:
        bucket, reason = "action", "A parcel will not reach you unless you act."
    else:
        bucket, reason = certain(reading, facts, writer) or (likeliest_bucket(chances, reading, facts), "")
        if bucket == "action" and parcel and not (facts.owes or reading.awaits_pickup or reading.demand):
            bucket, reason = "fyi", "News of a parcel."
    journeys = (
        find_journeys(message, zone) if writers["mailing"] < SURELY_MAILING_FROM or message.markup else []
    )
    is_invitation = facts.meeting and (facts.meeting.rsvp or message.calendar)
    settled = "travel" if journeys else "payment" if facts.payment else "meeting" if is_invitation else ""
    deadline = None if bounce else deadline_of(reading, facts, bucket)
    is_pressing = writer != "mailing" and bool(reading.demand or reading.ultimatum)
    judgment = Judgment(
        judge=Judge.BUILTIN,
        bucket=bucket,
        category=settled or category_of(features, writer, has_meeting=bool(facts.meeting)),
        summary=one_line(bounce or summary_of(reading, facts, bucket), SUMMARY_LENGTH),
        reason=reason or reason_for(reading, facts, writer, bucket),
        importance=importance_of(reading, bucket, 1 if reason else chances["action"], deadline),
        topics=[topic for topic in preferences.interest_list if mentions_topic(message.content, topic)],
        deadline=deadline,
    )
    traits = Traits(
        asks=bucket == "action" or bool(reading.requests and not message.is_away_notice),
        surely_action=bucket == "action"
        and (is_pressing or bool(bounce) or facts.owes or chances["action"] >= SURELY_ACTION_FROM),
        suspicion=why_suspicious(message, reading.relation),
        addresses_an_ai=addresses_an_ai(message),
        reach=reading.audience.reach,
        familiarity=familiarity(reading),
        # A bucket that a rule gave owes nothing to the chances.
        ruled_out=[] if reason else ruled_out(chances, bucket, writer),
        is_plain_mailing=bucket == "noise"
        and not judgment.topics
        and is_plain_mailing(reading, facts, writer, chances),
        is_offer=bool(deadline and not facts.owes and OFFER.search(lowered(reading.text[:OPENING]))),
    )
    if writer != "mailing" or bucket == "action":
        note_request(traits, reading, journeys, is_notice=writer != "person" and not bounce)
        note_update(traits, reading)
    headlines = find_headlines(message) if writer == "mailing" else []
    traits.is_promotion = writer == "mailing" and is_promotion(reading, judgment.category, len(headlines))
    payments = with_further_payments(facts.payment, message, reading.day_sent) if facts.payment else []
    return Assessment(message, judgment, traits, payments, facts.meeting, journeys, parcel, headlines)


def is_promotion(reading: Reading, category: str, headlines: int) -> bool:
    """Tells whether a mailing only sells or appeals.

    A newsletter may end in an appeal, but it has stories before that.
    """
    is_pitch = reading.cues["appeal"] >= 2 or reading.cues["advert"] >= 3
    return category == "other" or (category == "newsletter" and is_pitch and headlines < LEAST_STORIES)


def parcel_of(reading: Reading, writers: dict[str, float]) -> Parcel | None:
    """Returns the parcel that the message is a notice of, or None.

    What a mailing or an acquaintance says of a package is no notice of one.
    """
    message, is_familiar = reading.message, reading.audience.is_colleague or reading.relation.is_known
    is_person = reading.looks_typed and (is_familiar or reading.is_from_own_name or message.is_from_webmail)
    is_notice = writers["mailing"] < SURELY_MAILING_FROM and (likeliest(writers) == "notice" or not is_person)
    return find_parcel(message, reading.day_sent) if is_notice or message.markup else None


def certain(reading: Reading, facts: PaymentAndMeeting, writer: str) -> tuple[Bucket, str] | None:
    """Returns the bucket and the reason of a message that needs no weighing."""
    message = reading.message
    if message.headers.get("report-type") == "delivery-status":
        return "fyi", "A report on a message of yours, which has not failed."
    if message.is_away_notice:
        return "fyi", "An automatic reply."
    if message.shelf == Shelf.REPLY_LATER:
        return "action", "You marked it Reply Later in HEY."
    if message.calendar and facts.meeting:
        if facts.meeting.rsvp:
            return "action", "An invitation that wants an answer."
        if not reading.requests or facts.meeting.cancelled:
            return "fyi", "About a meeting."
    if writer == "person" and only_withdraws(reading) and not facts.owes:
        return "fyi", "It takes back a request."
    if writer == "notice" and reading.awaits_pickup and reading.deadline:
        return "action", "Something waits for you to collect it."
    if message.shelf == Shelf.SET_ASIDE and not reading.requests:
        return "fyi", "You set it aside in HEY."
    if message.left_out and message.shelf != Shelf.FEED and not (reading.requests or facts.owes):
        return "fyi", "It could not be read whole."
    return None


def deadline_of(reading: Reading, facts: PaymentAndMeeting, bucket: Bucket) -> date | None:
    if facts.payment and facts.payment.due_date:
        return facts.payment.due_date
    deadline = reading.deadline if bucket == "action" else None
    # An invitation cannot be answered after its event, so a later day is about something else.
    if deadline and facts.meeting and facts.meeting.rsvp and deadline.isoformat() > facts.meeting.start[:10]:
        return None
    return deadline


def importance_of(reading: Reading, bucket: Bucket, chance: float, deadline: date | None) -> int:
    """Ranks by who asks, how directly and how soon."""
    relation, audience = reading.relation, reading.audience
    who = 3 * relation.is_known + 3 * bool(relation.answered or relation.own_topic)
    if bucket != "action":
        return USUAL_IMPORTANCE[bucket] + who
    is_named = any(sentence.addressee == "reader" for sentence in reading.asking[:1])
    directness = DIRECTNESS.get(audience.reach, 0) + 2 * is_named
    importance = round(40 + 22 * chance) + who + directness + 3 * bool(deadline)
    is_urgent = reading.demand or URGENT.search(
        lowered(" ".join([reading.message.subject, *reading.requests]))
    )
    # Only what is urgent reaches 80, where notifications begin.
    return importance + 16 * bool(is_urgent)
