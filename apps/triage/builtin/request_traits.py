"""Records the traits by which a request is later grouped and closed, such as the day on which it lapses."""

import re
from datetime import date

from apps.core.text import one_line
from apps.mail.identity import hashed
from apps.schedule.meeting import Meeting
from apps.text.dates import find_mentions
from apps.text.folding import lowered
from apps.text.lexicon import words
from apps.text.requests import ASKS
from apps.text.times import find_times
from apps.text.topics import topic_words
from apps.triage.builtin.reading import OPENING, Reading
from apps.triage.builtin.updates import is_renewal
from apps.triage.choices import SUMMARY_LENGTH
from apps.triage.models import Traits

OCCASION, ATTENDING = words("followups.occasion"), words("followups.attending")
ARRANGING, OPEN_ENDED = words("followups.arranging", "meetings.asks_answer"), words("followups.open_ended")
DELIVERABLE, EACH, ANYONE = words("followups.deliverable"), words("followups.each"), words("followups.anyone")
BOILERPLATE = 200


def note_request(traits: Traits, reading: Reading, journeys: list[Meeting], *, is_notice: bool) -> None:
    requests = [lowered(request) for request in reading.requests]
    traits.request = one_line(reading.requests[0], SUMMARY_LENGTH) if requests else ""
    traits.machine = machine_of(reading, is_notice=is_notice)
    is_named = any(sentence.addressee == "reader" for sentence in reading.asking[:1])
    traits.is_for_reader = is_named or (reading.audience.reach == "alone" and reading.audience.count == 1)
    if any(EACH.search(text) and not ANYONE.search(text) for text in requests):
        traits.is_for_reader = True
    is_open_ended = OPEN_ENDED.search(lowered(reading.text[:OPENING])) or is_renewal(reading)
    traits.asks_for_work = bool(is_open_ended) or any(map(asks_for_more_than_coming, requests))
    if not traits.asks_for_work and (traits.asks or journeys):
        traits.occasion = occasion_of(reading, requests, journeys)


def asks_for_more_than_coming(request: str) -> bool:
    is_about_coming = ATTENDING.search(request) or ARRANGING.search(request) or not topic_words(request)
    is_bare_proposal = find_times(request) and not ASKS.search(request)
    return bool(DELIVERABLE.search(request)) or not (is_about_coming or is_bare_proposal)


def machine_of(reading: Reading, *, is_notice: bool) -> str:
    message = reading.message
    if message.is_report or message.is_reply:
        return ""
    if message.has_machine_sender or (is_notice and not reading.is_from_own_name):
        return hashed(message.sender_email)[:16]
    # A program that writes under each user's address gives itself away by its opening.
    opening = re.sub(r"[\W\d]+", " ", reading.text[:BOILERPLATE])
    return hashed(opening)[:16] if reading.cues["automatic"] else ""


def occasion_of(reading: Reading, requests: list[str], journeys: list[Meeting]) -> date | None:
    """Returns the last day that it names, if all that it asks is to come to something."""
    subject = lowered(reading.message.subject)
    if not any(ATTENDING.search(text) for text in (subject, *requests)):
        return None
    if journeys:
        return max(date.fromisoformat(leg.start[:10]) for leg in journeys)
    text = f"{subject}\n{lowered(reading.text[:OPENING])}"
    if not OCCASION.search(text):
        return None
    last = max((day.readings[0] for day in find_mentions(text, reading.day_sent)), default=date.min)
    # If the only day is the one to answer by, the occasion itself may lie ahead.
    return last if last >= reading.day_sent and last > (reading.deadline or date.min) else None
