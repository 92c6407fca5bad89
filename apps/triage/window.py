"""Queries the window's received mail, and adds to the window older mail that a gap in syncing missed."""

from datetime import datetime

from django.db.models import Q, QuerySet

from apps.core.clock import Window
from apps.mail.models import Message, covered_so_far, messages_from


def received_in(window: Window, source_ids: list[int]) -> QuerySet[Message]:
    return messages_from(source_ids).filter(covered_so_far(window), outgoing=False)


def include_unjudged(window: Window, source_id: int, since: datetime) -> None:
    """Has the window cover the mail that it passed while the source was not being read."""
    passed = Q(received_at__gte=since, received_at__lt=window.since) | Q(caught_up_at__lt=window.until)
    messages_from([source_id]).filter(passed, outgoing=False, verdict=None).update(caught_up_at=window.until)
