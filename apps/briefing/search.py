"""Runs a mail search, ranks the results and cuts their snippets.

Python does the ranking, so that SQLite and PostgreSQL give the same order.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from django.db.models import Max, Q, QuerySet
from django.db.models.functions import Left

from apps.briefing.search_query import Query, phrase_of
from apps.core.chunks import chunks
from apps.core.text import one_line
from apps.mail import search
from apps.mail.models import Message, Source
from apps.text.folding import fold_for_search

# The newest matches in a subject or a sender's name are ranked with as many others. The rest follow by date.
POOL = 100
MOST_READ_FOR_PHRASES = 5000
SCORED_LENGTH, SNIPPET_LENGTH, SNIPPET_LEAD = 3000, 180, 50
IN_SUBJECT, IN_SENDER, SIDE_BY_SIDE, NOISE = 3.0, 2.5, 2.0, -1.0
TEXTS = ("subject", "text", "attached", "signature")


@dataclass(frozen=True)
class Hit:
    id: int
    message_id: str | None
    subject: str
    sender: str
    sender_email: str
    received_at: datetime
    snippet: str
    bucket: str | None


def find(query: Query, start: int, count: int) -> list[Hit]:
    messages = search.newest_first().filter(query.condition)
    if query.words:
        messages = messages.filter(Q(number__in=search.ids_with(query.words)))
    pool = (
        list(islice(matching(messages.filter(is_prominent(query.words)), query), POOL)) if query.words else []
    )
    others = (pk for pk in matching(messages, query) if pk not in pool[:POOL])
    pool += islice(others, POOL)
    ids = by_relevance(pool, query.words) if query.words else pool
    ids += islice(others, max(start + count - len(ids), 0))
    shown = ids[start : start + count]
    fields = ("message_id", "sender", "sender_email", "received_at", "outgoing", "verdict__bucket", *TEXTS)
    found = Message.objects.select_related("verdict").only(*fields).in_bulk(shown)
    return [as_hit(found[pk], query.marked) for pk in shown if pk in found]


def is_prominent(words: list[str]) -> Q:
    marked = (search.ids_with([mark + word for word in words]) for mark in (search.SUBJECT, search.FROM))
    return Q(*(Q(number__in=ids) for ids in marked), _connector=Q.OR)


def matching(messages: QuerySet[Message], query: Query) -> Iterator[int]:
    """Yields ids, newest first, and reads no further than it is asked to."""
    has_phrases = query.phrases or query.unwanted_phrases
    start, size = 0, 2 * POOL
    while (ids := list(messages.values_list("pk", flat=True)[start : start + size])) and not (
        has_phrases and start >= MOST_READ_FOR_PHRASES
    ):
        yield from with_phrases(ids, query) if has_phrases else ids
        if len(ids) < size:
            return
        start, size = start + size, 2 * size


def with_phrases(ids: list[int], query: Query) -> Iterator[int]:
    for chunk in chunks(ids, POOL):
        messages = Message.objects.only("sender", *TEXTS).in_bulk(chunk)
        for message in (messages[pk] for pk in chunk if pk in messages):
            text = f" {phrase_of(message.sender)} | {phrase_of(search.searched_text(message))} "
            is_unwanted = any(f" {phrase} " in text for phrase in query.unwanted_phrases)
            if all(f" {phrase} " in text for phrase in query.phrases) and not is_unwanted:
                yield message.pk


def by_relevance(ids: list[int], words: list[str]) -> list[int]:
    """Returns the ids with the best match first. Of equals, the newest is first."""
    rows = Message.objects.filter(pk__in=ids).annotate(opening=Left("text", SCORED_LENGTH))
    scores = {}
    for pk, at, bucket, *texts in rows.values_list(
        "pk", "received_at", "verdict__bucket", "subject", "sender", "opening"
    ):
        subject, sender, text = (f" {fold_for_search(each)}".replace("\n", " ") for each in texts)
        score = NOISE * (bucket == "noise") + SIDE_BY_SIDE * (
            len(words) > 1 and " ".join(words) in subject + text
        )
        for word in words:
            score += IN_SUBJECT * (word in subject) + IN_SENDER * (f" {word}" in sender)
            score += min(math.log1p(text.count(f" {word}")), 2)
        scores[pk] = score, at, pk
    return sorted(scores, key=scores.__getitem__, reverse=True)


def as_hit(message: Message, words: list[str]) -> Hit:
    text = " ".join(f"{message.text[: search.INDEXED_LENGTH]} {message.attached[:20_000]}".split())
    lowered = text.lower() if text.isascii() else fold_for_search(text)
    first = min((at for word in words if (at := lowered.find(word)) >= 0), default=0)
    start = text.rfind(" ", 0, max(first - SNIPPET_LEAD, 0)) + 1
    verdict = getattr(message, "verdict", None)
    return Hit(
        id=message.pk,
        message_id=message.message_id or None,
        subject=message.subject,
        sender=message.sender,
        sender_email=message.sender_email,
        received_at=message.received_at,
        snippet="…" * bool(start) + one_line(text[start : start + 2 * SNIPPET_LENGTH], SNIPPET_LENGTH),
        bucket="sent" if message.outgoing else verdict and verdict.bucket,
    )


def marked(text: str, words: list[str]) -> list[tuple[str, bool]]:
    """Splits a text into pieces, each with whether it is a word that matched."""
    pieces, end = [], 0
    for word in search.WORD.finditer(text):
        if words and fold_for_search(word[0]).startswith(tuple(words)):
            pieces += [(text[end : word.start()], False), (word[0], True)]
            end = word.end()
    return [*pieces, (text[end:], False)]


def read_back_to() -> datetime | None:
    """Returns the time from which every inbox has been read."""
    times = Source.objects.filter(enabled=True).aggregate(Max("synced_since"), Max("pruned_before"))
    return max(filter(None, times.values()), default=None)
