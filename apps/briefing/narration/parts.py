"""A narration in parts, each of which is written again only when its own messages change."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from apps.briefing.cards import grouped, is_news, is_newsletter, is_personal, sender
from apps.briefing.facts import Entry, Facts

HEADLINE_MESSAGES = 8
STORY_MESSAGES = 20
MESSAGES_A_PERSON = 3
RADAR_ISSUES = 16


@dataclass(frozen=True)
class Part:
    section: str
    entries: list[Entry]
    occasion: str = ""  # whatever else it rests on

    @cached_property
    def fingerprint(self) -> str:
        state = [(entry.id, entry.verdict.bucket, entry.verdict.summary) for entry in self.entries]
        return hashlib.sha256(repr((self.section, self.occasion, state)).encode()).hexdigest()[:24]


def usable(facts: Facts) -> list[Entry]:
    """A message that addresses an AI reader must not share a prompt with others."""
    return [entry for entry in facts.entries if not entry.verdict.addresses_an_ai]


def headline_part(facts: Facts) -> Part:
    today, entries = facts.window.today, usable(facts)

    def urgency(entry: Entry) -> tuple[bool, int]:
        return (entry.verdict.deadline or today) >= today, -entry.verdict.importance

    leading = (
        [entry for entry in entries if entry.is_open("action")]
        or [entry for entry in entries if entry.is_open("fyi")]
        or list(filter(is_newsletter, entries))
    )
    return Part("headline", sorted(leading, key=urgency)[:HEADLINE_MESSAGES], today.isoformat())


def parts_of(facts: Facts, interests: list[str]) -> list[Part]:
    entries = usable(facts)
    news = list(filter(is_news, entries))[:STORY_MESSAGES]
    issues = sorted(filter(is_newsletter, entries), key=lambda entry: not on_interests(entry, interests))
    parts = [
        headline_part(facts),
        Part("stories", news),
        *(
            Part("people", group[:MESSAGES_A_PERSON])
            for group in grouped(filter(is_personal, entries), sender)
        ),
        *(Part("radar", [issue], repr(interests)) for issue in issues[:RADAR_ISSUES]),
    ]
    return [part for part in parts if part.entries]


def on_interests(entry: Entry, interests: list[str]) -> bool:
    about = " ".join([entry.message.subject, entry.verdict.summary, *entry.verdict.topics]).casefold()
    return any(interest.casefold() in about for interest in interests)
