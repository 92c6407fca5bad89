"""Checks the synthesis agent's text, and keeps only what the cited mail bears out."""

import re
from typing import Any

from apps.briefing.facts import BriefingFacts
from apps.briefing.narration.definition import MAX_CARDS, TEXT_LENGTH, TITLE_LENGTH
from apps.briefing.types import ListedMessage
from apps.core.text import one_line
from apps.mail.models import Message
from apps.runs.models import Json
from apps.text.folding import lowered
from apps.text.requests import NOTHING_TO_DO
from apps.text.topics import topic_words
from apps.triage.prose_check import is_supported_by

COUNTS_THINGS = re.compile(
    r"\b(\d+|no|two|three|four|five|six|seven|eight|nine|ten) (\w+ )?(actions?|things"
    r"|items|messages|e?mails)\b",
    re.I,
)
ALL_CLEAR = re.compile(r"\b(nothing|all (is )?(clear|quiet)|caught up)\b", re.I)


class Checker:
    def __init__(self, facts: BriefingFacts, shown: dict[int, ListedMessage], sums: list[Json]) -> None:
        self.window, self.shown = facts.window, {str(pk): message for pk, message in shown.items()}
        self.totals = " ".join(
            f"{block['currency']} {value}"
            for block in sums
            for value in block.values()
            if isinstance(value, str)
        )
        self.dropped = 0

    def headline(self, claim: Any) -> Json | None:
        """Returns the model's headline, or None if it fails the checks.

        It must be about something that needs the reader. Counting is left to code.
        """
        passage = self.passage(claim)
        if not passage:
            return None
        text, cited = passage["text"], (self.shown[str(pk)] for pk in passage["cites"])
        actions = " ".join(f"{m.sender} {m.subject} {m.summary}" for m in cited if m.is_open("action"))
        is_about_one = set(topic_words(text)).intersection(topic_words(actions))
        is_all_clear = ALL_CLEAR.search(text) or NOTHING_TO_DO.search(lowered(text))
        if COUNTS_THINGS.search(text) or is_all_clear or not is_about_one:
            self.dropped += 1
            return None
        return passage

    def cards(self, claims: Any) -> list[Json]:
        passages = map(self.passage, claims[:MAX_CARDS] if isinstance(claims, list) else [])
        return [passage for passage in passages if passage]

    def passage(self, claim: Any) -> Json | None:
        if (
            isinstance(claim, dict)
            and isinstance(claim.get("text"), str)
            and isinstance(claim.get("cites"), list)
        ):
            cited = [self.shown[pk] for pk in dict.fromkeys(map(str, claim["cites"])) if pk in self.shown]
            title, text = (
                one_line(str(claim.get("title") or ""), TITLE_LENGTH),
                one_line(claim["text"], TEXT_LENGTH),
            )
            arrivals = " ".join(self.window.day_of(message.received_at).isoformat() for message in cited)
            messages = list(Message.objects.filter(pk__in=[message.id for message in cited]))
            if (
                messages
                and text
                and is_supported_by(
                    f"{title}\n{text}", messages, self.window.zone, f"{self.totals} {arrivals}"
                )
            ):
                return {
                    "title": title or cited[0].subject,
                    "text": text,
                    "cites": [e.id for e in cited],
                }
        self.dropped += 1
        return None
