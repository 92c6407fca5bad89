"""Stores and reads the reader's marks on messages: done, snoozed and reopened."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from apps.core.chunks import chunks
from apps.followups.models import ItemMessage, Loop, Mark
from apps.mail.changes import note_changed
from apps.mail.models import Message
from apps.triage.models import Verdict


def loops_of(message: Message) -> list[str]:
    return [Loop.WAITING, Loop.PROMISED] if message.outgoing else [Loop.RECEIVED]


def undone_actions() -> QuerySet[Verdict, Any]:
    """Returns, as a subquery, the ids of the actions that the reader has not marked done."""
    marks = Mark.objects.filter(loop=Loop.RECEIVED, state=Mark.State.DONE)
    done = marks.exclude(message__correction__at__gt=F("at")).values("message")
    return Verdict.objects.filter(bucket="action").values("pk").difference(done)


def kept_open() -> set[int]:
    """Returns the ids of the messages that the reader has snoozed or reopened."""
    marks = Mark.objects.exclude(state=Mark.State.DONE)
    return set(marks.values_list("message", flat=True))


def with_repeats(message_ids: Iterable[int]) -> list[int]:
    """Adds the messages that make the same request, such as a bill's reminders."""
    ids = dict.fromkeys(message_ids)
    for chunk in chunks(list(ids)):
        groups = ItemMessage.objects.filter(message__in=chunk).values("repeats")
        ids |= dict.fromkeys(ItemMessage.objects.filter(repeats__in=groups).values_list("message", flat=True))
    return list(ids)


@transaction.atomic
def mark(message_ids: Iterable[int], loop: str, state: str | None, until: datetime | None = None) -> None:
    """Marks these messages and their repeats. A state of None takes the mark away."""
    ids = with_repeats(message_ids)
    for chunk in chunks(ids):
        Mark.objects.filter(message__in=chunk, loop=loop).delete()
    if state:
        given = {"loop": loop, "state": state, "until": until, "at": timezone.now()}
        Mark.objects.bulk_create(Mark(message_id=pk, **given) for pk in ids)
    note_changed(ids)
