"""Puts messages in threads: by their headers, by the provider's thread, and failing both by subject."""

from datetime import datetime, timedelta

from django.db import transaction

from apps.mail.identity import hashed
from apps.mail.models import Copy, Message, Source
from apps.mail.reading.subjects import REPLY_PREFIX, bare_subject

LONGEST_SILENCE = timedelta(days=60)


def thread_as_named_by(message: Message) -> str:
    """A thread is named after its earliest known ancestor, in whatever order its messages arrive."""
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


def join(threads: list[str], into: str) -> None:
    Message.objects.filter(thread__in=threads).exclude(thread=into).update(thread=into)


def follow_provider(source: Source, remote_threads: set[str]) -> None:
    """Join the threads that the provider counts as one."""
    for remote_thread in remote_threads - {""}:
        copies = Copy.objects.filter(source=source, remote_thread=remote_thread).order_by("message")
        first, *others = dict.fromkeys(copies.values_list("message__thread", flat=True))
        if others:
            join(others, into=first)


def adopt_orphans(source: Source, since: datetime) -> None:
    """Find what a reply answers when its source gives neither references, recipients nor threads."""
    copies = source.copies.filter(
        remote_thread="", message__second_hand=True, message__received_at__gte=since
    )
    orphans = Message.objects.filter(pk__in=copies.values("message"), references=[], subject__contains=":")
    for reply in list(orphans.order_by("received_at")):
        if REPLY_PREFIX.match(reply.subject) and (parent := likely_parent(reply)):
            with transaction.atomic():
                reply.references = [parent.message_id or parent.identity]
                reply.to = parent.to if parent.sender_email == reply.sender_email else [parent.sender_email]
                reply.save(update_fields=["references", "to"])
                join([reply.thread], into=parent.thread)


def likely_parent(reply: Message) -> Message | None:
    """None unless it is plain, since a wrong parent would close a request that was never answered."""
    subject = bare_subject(reply.subject)
    earlier = Message.objects.filter(
        subject__endswith=subject,
        received_at__gte=reply.received_at - LONGEST_SILENCE,
        received_at__lt=reply.received_at,
    )
    candidates = [
        m for m in earlier.order_by("-received_at") if subject and bare_subject(m.subject) == subject
    ]
    quoted = " ".join(reply.quoted.replace(">", " ").split())
    if quoted:
        by_words = [m for m in candidates if m.text and " ".join(m.text.split())[:60] in quoted]
        candidates = by_words or [
            m for m in candidates if m.sender_email and m.sender_email in quoted.lower()
        ]
    others = [m for m in candidates if m.sender_email != reply.sender_email]
    if len({m.sender_email for m in others}) > 1 and len({m.thread for m in others}) > 1:
        return None
    return next(iter(others or candidates), None)
