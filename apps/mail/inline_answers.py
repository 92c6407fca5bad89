"""Finds unmarked answers typed into a stored reply's quoted history, and appends them to its text.

They are found by comparing the quoted history with the original message.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from django.db import transaction
from django.db.models import QuerySet

from apps.core.chunks import chunks
from apps.mail import search
from apps.mail.identity import squeezed
from apps.mail.models import Message
from apps.mail.reading.quotes import heading_length
from apps.mail.reading.signatures import split_signature
from apps.mail.store import message_completed
from apps.text.folding import lowered
from apps.text.lexicon import words
from apps.text.requests import is_request

POINTS_BELOW = words("quotes.inline")
SENTENCE_END = re.compile(r"(?<=[.?!:])\s+| - ")
CHUNK = 100
LONGEST_POINTER = 400
MOST_LINES = 400
LEAST_QUOTED_WORDS = 4


def recover_inline_answers(messages: QuerySet[Message]) -> None:
    ids = list(messages.exclude(quoted="").order_by("received_at", "pk").values_list("pk", flat=True))
    for reply, parent in (pair for chunk in chunks(ids, CHUNK) for pair in with_parents(chunk)):
        if parent and added_to(parent, reply):
            append_answers(reply, parent)


@transaction.atomic
def append_answers(reply: Message, parent: Message) -> None:
    reply.refresh_from_db()  # Another source may have stored a fuller copy since its chunk was loaded.
    if answers := added_to(parent, reply):
        reply.text = f"{reply.text}\n\n{answers}".strip()
        reply.save(update_fields=["text"])
        search.index([reply])
        message_completed.send(Message, message=reply, was_fragment=True)


def with_parents(ids: list[int]) -> Iterator[tuple[Message, Message | None]]:
    """Yields each of these replies with the message that it answers."""
    replies = Message.objects.in_bulk(ids)
    references = {reply.references[-1] for reply in replies.values() if reply.references}
    by_message_id = defaultdict(list)
    for message in Message.objects.filter(message_id__in=references).order_by("pk"):
        # A parent in the same chunk is the same object, so it has the answers that were just recovered.
        by_message_id[message.thread, message.message_id].append(replies.get(message.pk, message))
    for reply in filter(None, map(replies.get, ids)):
        if reply.references:
            named = by_message_id[reply.thread, reply.references[-1]]
            yield reply, next((m for m in named if m != reply and m.received_at <= reply.received_at), None)
        else:
            earlier = Message.objects.filter(thread=reply.thread, received_at__lte=reply.received_at)
            yield reply, earlier.exclude(sender_email=reply.sender_email).order_by("-received_at").first()


def added_to(parent: Message, reply: Message) -> str:
    """Returns the sentences of the reply's history that stand neither in its parent nor in its own text.

    Servers alter quoted text too. Unless the reply points there, only a request amid the original counts.
    """
    original = squeezed(parent.text)
    known = f"{original} {squeezed(f'{parent.signature} {parent.quoted} {reply.text}')}"
    added: list[str] = []
    original_ends = None  # This is the last line so far that plainly quotes the original.
    for line in first_history_in(reply):
        new = []
        for sentence in SENTENCE_END.split(line):
            plain = squeezed(sentence)
            if plain in original and len(plain.split()) >= LEAST_QUOTED_WORDS:
                original_ends = len(added)
            elif original_ends is not None and plain.strip() and plain not in known:
                new.append(sentence)
        added.append(" ".join(new))
    if reply.text and not POINTS_BELOW.search(lowered(reply.text[:LONGEST_POINTER])):
        added = added[:original_ends]
        if not any(map(is_request, added)):
            return ""
    return split_signature(re.sub(r"\n{3,}", "\n\n", "\n".join(["", *added])))[0].strip()


def first_history_in(reply: Message) -> list[str]:
    """Returns the quoted lines from the first heading to the next, below which stands older mail."""
    lines = [line.lstrip("> ") for line in reply.quoted.split("\n")[:MOST_LINES]]
    start = heading_length(lines, 0, reply.subject)
    end = next((n for n in range(start, len(lines)) if heading_length(lines, n, reply.subject)), len(lines))
    return lines[start:end]
