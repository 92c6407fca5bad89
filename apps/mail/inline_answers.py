"""Finds answers that were typed into the quoted history with no mark, by comparing it with the original."""

import re

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Left

from apps.mail import search
from apps.mail.identity import squeezed
from apps.mail.models import Message
from apps.mail.reading.quotes import heading_length
from apps.mail.reading.signatures import split_signature
from apps.mail.store import message_completed
from apps.text.folding import lowered
from apps.text.lexicon import words

POINTS_BELOW = words("quotes.inline")
SENTENCE_END = re.compile(r"(?<=[.?!:])\s+| - ")
LONGEST_POINTER = 400
MOST_LINES = 400
LEAST_QUOTED_WORDS = 4


def recover_inline_answers(messages: QuerySet[Message]) -> None:
    """Only a reply that is empty or points at its history is compared: servers alter quoted text too."""
    replies = messages.exclude(quoted="")
    for pk, opening in list(replies.values_list("pk", Left("text", LONGEST_POINTER))):
        if not opening or POINTS_BELOW.search(lowered(opening)):
            reply = Message.objects.get(pk=pk)
            if (parent := parent_of(reply)) and (answers := added_to(parent, reply)):
                with transaction.atomic():
                    reply.text = f"{reply.text}\n\n{answers}".strip()
                    reply.save(update_fields=["text"])
                    search.index([reply])
                    message_completed.send(Message, message=reply, much=True)


def parent_of(reply: Message) -> Message | None:
    thread = Message.objects.filter(thread=reply.thread, received_at__lte=reply.received_at).exclude(
        pk=reply.pk
    )
    if reply.references:
        return thread.filter(message_id=reply.references[-1]).first()
    by_others = thread.exclude(sender_email=reply.sender_email)
    return by_others.order_by("-received_at").first()


def added_to(parent: Message, reply: Message) -> str:
    """Returns the sentences of the reply's history that stand neither in its parent nor in its own text."""
    original = squeezed(parent.text)
    known = f"{original} {squeezed(f'{parent.signature} {parent.quoted} {reply.text}')}"
    lines = [line.lstrip("> ") for line in reply.quoted.split("\n")[:MOST_LINES]]
    marked: list[str] = []
    position, quoted_words = 0, 0
    while position < len(lines):
        if length := heading_length(lines, position, reply.subject):
            # What stands below a second heading is older mail, which the parent may have been stored without.
            if quoted_words and not parent.quoted:
                break
            position += length
            continue
        sentences = SENTENCE_END.split(lines[position])
        quoted_words += sum(len(squeezed(each).split()) for each in sentences if squeezed(each) in original)
        added = [each for each in sentences if squeezed(each).strip() and squeezed(each) not in known]
        marked.append(
            " ".join(added) if quoted_words else ""
        )  # Above the original, it is a gateway's banner.
        position += 1
    answers = re.sub(r"\n{3,}", "\n\n", "\n".join(marked)).strip()
    return split_signature(f"\n{answers}")[0].strip() if quoted_words >= LEAST_QUOTED_WORDS else ""
