"""Puts messages in threads, by their headers and by the provider's own threads."""

from django.db import transaction

from apps.mail.changes import note_changed
from apps.mail.identity import hashed
from apps.mail.models import Copy, Message, Source


def thread_as_named_by(message: Message) -> str:
    """Returns the id of the thread that the message's own headers point to.

    A thread is named after its earliest known ancestor, in whatever order its messages arrive.
    """
    return thread_named(next(iter(message.references), message.message_id or message.identity))


def join_by_headers(message: Message) -> str:
    """Joins the threads that its references show to be one, and returns that."""
    named, ancestors = thread_as_named_by(message), message.references
    if not ancestors:
        return named
    thread = Message.objects.filter(message_id=ancestors[0]).values_list("thread", flat=True).first() or named
    # Replies that came first could name the thread only after this message or a later ancestor.
    join([named, *map(thread_named, [*ancestors[1:][-50:], message.message_id])], into=thread)
    return thread


def thread_named(message_id: str) -> str:
    return hashed(message_id)[:16]


@transaction.atomic(savepoint=False)
def join(threads: list[str], into: str) -> None:
    moving = Message.objects.filter(thread__in=threads).exclude(thread=into)
    if ids := list(moving.values_list("pk", flat=True)):
        note_changed(ids)
        moving.update(thread=into)


def follow_provider(source: Source, remote_threads: set[str]) -> None:
    """Joins the threads that the provider counts as one."""
    for remote_thread in remote_threads - {""}:
        copies = Copy.objects.filter(source=source, remote_thread=remote_thread).order_by("message")
        first, *others = dict.fromkeys(copies.values_list("message__thread", flat=True))
        if others:
            join(others, into=first)
