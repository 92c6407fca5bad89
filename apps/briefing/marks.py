from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from apps.briefing.models import Mark
from apps.mail.models import Message
from apps.triage.models import Verdict

CHUNK = 500


def loops_of(message: Message) -> list[str]:
    return [Mark.Loop.WAITING, Mark.Loop.PROMISED] if message.outgoing else [Mark.Loop.RECEIVED]


def marks_at(now: datetime, loop: str, message_ids: Iterable[int]) -> dict[int, str]:
    """States by message id. A snooze that has ended is none."""
    marks = Mark.objects.filter(loop=loop, message__in=message_ids)
    return dict(marks.exclude(until__lte=now).values_list("message", "state"))


def undone_actions() -> QuerySet[Verdict, Any]:
    """A subquery: the ids of the actions that the reader has not marked done."""
    done = Mark.objects.filter(loop=Mark.Loop.RECEIVED, state=Mark.State.DONE).values("message")
    return Verdict.objects.filter(bucket="action").values("pk").difference(done)


def kept_open() -> set[int]:
    """Returns the ids of the messages that the reader has snoozed or reopened."""
    marks = Mark.objects.exclude(state=Mark.State.DONE)
    return set(marks.values_list("message", flat=True))


@transaction.atomic
def mark(message_ids: Iterable[int], loop: str, state: str | None, until: datetime | None = None) -> None:
    """None takes the mark away."""
    ids = list(dict.fromkeys(message_ids))
    for start in range(0, len(ids), CHUNK):
        Mark.objects.filter(message__in=ids[start : start + CHUNK], loop=loop).delete()
    if state:
        Mark.objects.bulk_create(Mark(message_id=pk, loop=loop, state=state, until=until) for pk in ids)
