"""Runs the pass that follows a sync: threads new replies by subject, then recovers their inline answers."""

from django.db.models import Max, Min

from apps.core.clock import Window
from apps.mail.inline_answers import recover_inline_answers
from apps.mail.models import Message, Source, covered_by, messages_from
from apps.mail.subject_threads import thread_by_subject


def link_replies(source: Source, window: Window) -> None:
    """Threads the source's new replies, and recovers the answers typed into their quoted text.

    A new message may be what an older stored reply answers, so all that follows it is looked at.
    """
    unlinked = messages_from([source.pk]).filter(pk__gt=source.linked_through)
    found = unlinked.aggregate(since=Min("received_at"), last=Max("pk"))
    if found["since"]:
        thread_by_subject(found["since"])
        # New text costs a message its verdict, and only those that the window covers get another.
        recover_inline_answers(Message.objects.filter(covered_by(window), received_at__gte=found["since"]))
        Source.objects.filter(pk=source.pk).update(linked_through=found["last"])
