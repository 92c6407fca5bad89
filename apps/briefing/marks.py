from collections.abc import Iterable
from datetime import datetime

from django.db import transaction

from apps.briefing.models import Mark
from apps.mail.models import Message


def loops_of(message: Message) -> list[str]:
    return [Mark.Loop.WAITING, Mark.Loop.PROMISED] if message.outgoing else [Mark.Loop.RECEIVED]


def marks_at(now: datetime, loop: str) -> dict[int, str]:
    """States by message id. A snooze that has ended is none."""
    return dict(Mark.objects.filter(loop=loop).exclude(until__lte=now).values_list("message", "state"))


@transaction.atomic
def mark(message_ids: Iterable[int], loop: str, state: str | None, until: datetime | None = None) -> None:
    """None takes the mark away."""
    for message_id in message_ids:
        Mark.objects.filter(message=message_id, loop=loop).delete()
        if state:
            Mark.objects.create(message_id=message_id, loop=loop, state=state, until=until)
