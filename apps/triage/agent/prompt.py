"""What the source agent is shown of a batch."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import lru_cache
from zoneinfo import ZoneInfo

from apps.core.models import Preferences
from apps.core.text import json_line, one_line
from apps.harness.tools import Tool, ToolError
from apps.mail.models import Message
from apps.schedule.finder import from_calendar
from apps.text.amounts import find_amounts
from apps.text.dates import find_days
from apps.text.links import URL
from apps.text.requests import is_demand, is_request
from apps.text.sentences import sentences
from apps.triage.assessments import Assessment
from apps.triage.builtin.impersonation import addresses_an_ai
from apps.triage.examples import Example, similar

WHOLE_LENGTH = 700
EXTRACT_LENGTH = 480
OPENING_LENGTH = 200
READ_LENGTH = 5000


def batch_prompt(
    batch: Sequence[Assessment], preferences: Preferences, zone: ZoneInfo, examples: list[Example]
) -> str:
    reader = {
        "addresses": sorted(preferences.own_addresses)[:8],
        "home_currency": preferences.currency,
        "interests": preferences.interest_list[:12],
    }
    entries = [entry(str(n), first, preferences, zone, examples) for n, first in enumerate(batch, 1)]
    return "\n".join([f"Reader: {json_line(reader)}", "Messages:", *entries])


def is_cut(message: Message) -> bool:
    return len(without_long_links(message.full_text)) > WHOLE_LENGTH


def entry(
    short_id: str, first: Assessment, preferences: Preferences, zone: ZoneInfo, examples: list[Example]
) -> str:
    """One line of JSON, so that no text can pose as the start of another message."""
    message = first.message
    text, cut = without_long_links(message.full_text), is_cut(message)
    is_to_reader_alone = message.to and all(map(preferences.is_own, message.to))
    invitation = from_calendar(message, zone)
    fields = {
        "id": short_id,
        "from": one_line(f"{message.sender} <{message.sender_email}>", 120),
        "to": "" if is_to_reader_alone else one_line(", ".join(message.to), 120) or "undisclosed",
        "cc": one_line(", ".join(message.cc), 120),
        "sent": f"{message.sent_at.astimezone(zone):%a %Y-%m-%d %H:%M}",
        "subject": one_line(message.subject, 200),
        "bulk": message.is_bulk,
        "known_sender": first.traits.known_sender,
        "reader_sorted_similar_mail": [
            {"subject": one_line(example.message.subject, 80), "as": example.bucket}
            for _, example in similar(examples, message)[:2]
            if not addresses_an_ai(example.message)
        ],
        "filed_in": message.get_shelf_display(),
        "invitation": invitation and invitation.model_dump(include={"start", "rsvp", "cancelled"}),
        "text": extract(text, message.day_sent(zone)) if cut else text,
        "cut": cut,
    }
    return json_line(fields)


@lru_cache(maxsize=64)  # once to size the batch, and again for the prompt
def extract(text: str, sent: date) -> str:
    """The opening, then the sentences that hold a request, an amount or a date, as far as they fit."""
    opening = one_line(text, OPENING_LENGTH)
    later = list(dict.fromkeys(one_line(line, 200) for line in sentences(text)))
    later = [line for line in later if line not in opening]
    searches: list[tuple[Callable[[str], object], list[str]]] = [
        (is_demand, later),
        (is_request, later),
        (find_amounts, later[::-1]),  # a total comes last
        (lambda line: find_days(line, sent), later),
    ]
    chosen, room = set(), EXTRACT_LENGTH - OPENING_LENGTH
    for is_telling, lines in searches:
        for line in lines:
            if len(line) <= room and line not in chosen and is_telling(line):
                chosen.add(line)
                room -= len(line)
    return " … ".join([opening.rstrip("…"), *(line for line in later if line in chosen)])


def without_long_links(text: str) -> str:
    """Tracking addresses cost dozens of tokens and say nothing."""

    def shortened(link: re.Match[str]) -> str:
        return link[0] if len(link[0]) <= 80 else "[link]"

    return URL.sub(shortened, text)


def reading_tool(messages: Sequence[Message]) -> Tool:
    batch = {str(number): message for number, message in enumerate(messages, 1)}

    def read_messages(ids: list[str | int]) -> dict[str, str]:
        """Read the full text of messages in this batch. Ask for all that you need in one call."""
        if strangers := {str(short_id) for short_id in ids} - set(batch):
            raise ToolError(f"Not in this batch: {', '.join(sorted(strangers))}.")
        return {str(i): one_line(without_long_links(batch[str(i)].full_text), READ_LENGTH) for i in ids}

    return Tool(read_messages)
