"""Splits the narration into parts, each of which is written again only when its own messages change."""

import hashlib
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from apps.briefing.cards import grouped, is_news, is_personal, sender
from apps.briefing.facts import BriefingFacts
from apps.briefing.newsletters import is_newsletter
from apps.briefing.types import ListedMessage

HEADLINE_MESSAGES = 8
STORY_MESSAGES = 20
MESSAGES_A_PERSON = 3
RADAR_ISSUES = 8
RECENT = timedelta(days=14)


@dataclass(frozen=True)
class NarrationPart:
    section: str
    messages: list[ListedMessage]
    occasion: str = ""  # This is whatever else the part rests on.

    @cached_property
    def fingerprint(self) -> str:
        state = [(message.id, message.bucket, message.summary) for message in self.messages]
        return hashlib.sha256(repr((self.section, self.occasion, state)).encode()).hexdigest()[:24]


def usable(facts: BriefingFacts) -> list[ListedMessage]:
    """Returns the messages that may go into a prompt.

    A message that addresses an AI reader must not share a prompt with others.
    """
    return [message for message in facts.messages if not message.addresses_an_ai]


def headline_part(facts: BriefingFacts) -> NarrationPart:
    """Returns the part for the headline.

    It rests on the first action cards. Where nothing needs the reader, code alone says so.
    """
    leads, today = {item.lead_id for item in facts.actions.current[:HEADLINE_MESSAGES]}, facts.window.today
    leading = [message for message in usable(facts) if message.id in leads and message.is_open("action")]
    leading.sort(key=lambda message: ((message.deadline or today) >= today, -message.importance))
    return NarrationPart("headline", leading[:HEADLINE_MESSAGES], today.isoformat())


def is_current(message: ListedMessage, facts: BriefingFacts) -> bool:
    today, meeting = facts.window.today, message.meeting
    is_past = (message.deadline or today) < today or bool(meeting and str(meeting.start)[:10] < str(today))
    return (
        not (message.closed or message.muted or is_past)
        and message.received_at >= facts.window.until - RECENT
    )


def parts_of(facts: BriefingFacts, interests: list[str]) -> list[NarrationPart]:
    messages = [message for message in usable(facts) if is_current(message, facts)]
    news = list(filter(is_news, messages))[:STORY_MESSAGES]
    issues = sorted(filter(is_newsletter, messages), key=lambda message: not on_interests(message, interests))
    people = grouped(filter(is_personal, messages), sender).values()
    parts = [
        headline_part(facts),
        NarrationPart("stories", news),
        *(NarrationPart("people", group[:MESSAGES_A_PERSON]) for group in people),
        *(NarrationPart("radar", [issue], repr(interests)) for issue in issues[:RADAR_ISSUES]),
    ]
    return [part for part in parts if part.messages]


def on_interests(message: ListedMessage, interests: list[str]) -> bool:
    about = " ".join([message.subject, message.summary, *message.topics]).casefold()
    return any(interest.casefold() in about for interest in interests)
