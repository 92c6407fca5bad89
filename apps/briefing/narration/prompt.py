"""Writes the synthesis agent's prompts from extracts of mail, in as few requests as its context allows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from apps.briefing.narration.definition import MAX_CARDS
from apps.briefing.narration.parts import NarrationPart
from apps.briefing.types import ListedMessage
from apps.core.clock import Window
from apps.core.text import json_line, one_line
from apps.harness.llm import estimate_tokens
from apps.mail.models import Message
from apps.newsletters.queries import headlines_of
from apps.text.sentences import sentences
from apps.text.topics import mentions_topic
from apps.triage.agent.extracts import without_long_links

EXTRACT_LENGTH = 420
MOST_HEADLINES = 6


@dataclass
class Request:
    heading: str
    parts: list[NarrationPart] = field(default_factory=list)
    lines: dict[str, list[str]] = field(default_factory=dict)  # The key is the section.
    shown: dict[int, ListedMessage] = field(default_factory=dict)

    @property
    def prompt(self) -> str:
        sections = (f"For {section}:\n" + "\n".join(lines) for section, lines in self.lines.items())
        return "\n\n".join([self.heading, *sections])


def packed(parts: list[NarrationPart], window: Window, interests: list[str], room: int) -> Iterator[Request]:
    heading = f"Today: {window.today:%A %Y-%m-%d}\nInterests: {one_line(', '.join(interests), 300) or 'none'}"
    request = Request(heading)
    for part in parts:
        lines = {message.id: describe(message, part.section, window, interests) for message in part.messages}
        is_full = Counter(packed.section for packed in request.parts)[part.section] == MAX_CARDS
        if request.parts and (is_full or estimate_tokens([request.prompt, *lines.values()]) > room):
            yield request
            request = Request(heading)
        request.parts.append(part)
        for message in part.messages:  # A part that is too long by itself keeps its first messages.
            if not request.shown or estimate_tokens([request.prompt, lines[message.id]]) <= room:
                request.lines.setdefault(part.section, []).append(lines[message.id])
                request.shown[message.id] = message
    if request.parts:
        yield request


def describe(message: ListedMessage, section: str, window: Window, interests: list[str]) -> str:
    fields = {
        "id": message.id,
        "from": one_line(message.sender, 60),
        "day": window.day_of(message.received_at).isoformat(),
        "subject": one_line(message.subject, 120),
        "needs_you": message.is_open("action"),
        "deadline": message.deadline and message.deadline.isoformat(),
    }

    def is_on_interests(title: str) -> bool:
        return any(mentions_topic(title, interest) for interest in interests)

    if section == "radar" and (headlines := headlines_of([message.id]).get(message.id)):
        titles = sorted((each.title for each in headlines), key=lambda title: not is_on_interests(title))
        fields["headlines"] = [one_line(title, 100) for title in titles[:MOST_HEADLINES]]
    # The headlines say what an issue holds, unless the reader's interest stands only in its text.
    is_told = "headlines" in fields and not (message.topics and not any(map(is_on_interests, titles)))
    if section in ("people", "radar") and not is_told:
        text = Message.objects.filter(pk=message.id).values_list("text", flat=True).first() or ""
        fields["text"] = extract(without_long_links(text), interests if section == "radar" else [])
    elif not is_told:
        fields["summary"] = message.summary
    return json_line(fields)


def extract(text: str, interests: list[str]) -> str:
    """Returns what the text says on the reader's interests, wherever that stands, and then its opening."""
    lines = sentences(text)
    on_topic = [
        at for at, line in enumerate(lines) if any(mentions_topic(line, topic) for topic in interests)
    ]
    wanted = [line for at in on_topic for line in lines[at : at + 2]]
    return one_line(" ".join(dict.fromkeys([*wanted, *lines[:20]])), EXTRACT_LENGTH)
