"""Parses the verdicts in a model's reply, and rejects a reply that gives them to the wrong messages."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from apps.harness.errors import UnusableAnswer
from apps.harness.replies import json_values
from apps.mail.reading.subjects import topic_of
from apps.runs.models import Json
from apps.text.topics import topic_words
from apps.triage.choices import BUCKETS

SHOWN_TEXT = ("from", "subject", "text", "forwarded", "attached", "quoted", "earlier")


class Misplaced(UnusableAnswer):
    """Is raised when the model lost its place in a batch, so that none of its verdicts can be believed."""

    def __init__(self) -> None:
        super().__init__("The model gave one message's verdict to another.")


def valid_verdicts(values: list[Any], count: int) -> dict[int, Json]:
    """Returns the valid verdicts by position in the batch. Raises ValueError if there is none.

    A verdict needs an id of this batch and a bucket. A fault in any other field costs only that field.
    """
    positions = {str(number + 1): number for number in range(count)}
    given = {str(claim["id"]).strip() for claim in claims_in(values)}
    if count > 1 and given in ({str(int(short_id) + shift) for short_id in positions} for shift in (-1, 1)):
        raise Misplaced
    valid = [
        (positions[str(claim["id"]).strip()], claim | {"bucket": bucket})
        for claim in claims_in(values)
        if str(claim["id"]).strip() in positions and (bucket := str(claim.get("bucket")).lower()) in BUCKETS
    ]
    # Two verdicts on one id mean that the model lost its place.
    votes = Counter(position for position, _ in valid)
    verdicts = {position: claim for position, claim in valid if votes[position] == 1}
    if not verdicts:
        raise ValueError("No valid verdict")
    return verdicts


def ensure_in_place(claims: dict[int, Json], entries: list[Json]) -> None:
    """Raises Misplaced if a summary retells another message of the batch, and not its own."""
    shown = [set(topic_words(" ".join(entry.get(name, "") for name in SHOWN_TEXT))) for entry in entries]
    for position, claim in claims.items():
        summary = set(topic_words(claim["summary"])) if isinstance(claim.get("summary"), str) else set()
        own = summary & shown[position]
        for other, words in enumerate(shown):
            theirs = summary & words
            # A reply is fairly summed up in the words of the message that it answers.
            is_same_thread = topic_of(entries[other]["subject"]) == topic_of(entries[position]["subject"])
            is_theirs = len(theirs) >= max(2 * len(own) + 1, 0.7 * len(summary))
            if is_theirs and len(theirs - own) >= 2 and not is_same_thread:
                raise Misplaced


def claims_in(values: list[Any]) -> Iterator[Json]:
    """Yields each distinct verdict object in a model's reply.

    Models give {"verdicts": [...]}, a bare list or bare objects, and some repeat themselves.
    """
    seen = []
    for value in values:
        members = value.get("verdicts", [value]) if isinstance(value, dict) else value
        if isinstance(members, str):
            members = list(claims_in(json_values(members)))  # A tool argument may be encoded twice.
        for member in members if isinstance(members, list) else []:
            if isinstance(member, dict) and "id" in member and member not in seen:
                seen.append(member)
                yield member
