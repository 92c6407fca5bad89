"""Lists what the reader has marked done or snoozed, with the messages of one card together."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q
from django.utils import timezone

from apps.followups.models import Mark

A_PAGE = 200  # This counts messages.


@dataclass
class MarkedItem:
    ids: list[int]
    loop: str
    subject: str
    who: str
    at: datetime
    until: datetime | None


def marked(state: str, page: int = 1) -> tuple[list[MarkedItem], bool]:
    """Returns one page of marked items, the latest first, and whether there are more."""
    marks = Mark.objects.filter(Q(until=None) | Q(until__gt=timezone.now()), state=state)
    about = ("item_message__item", "thread", "subject", "sender", "to", "outgoing")
    rows = marks.order_by("-at", "-message").values_list(
        "message", "loop", "at", "until", *(f"message__{n}" for n in about)
    )
    shown = list(rows[(page - 1) * A_PAGE : page * A_PAGE + 1])
    groups: dict[object, MarkedItem] = {}
    for pk, loop, at, until, item, thread, subject, sender, to, outgoing in shown[:A_PAGE]:
        who = f"to {', '.join(to)}" if outgoing else sender
        groups.setdefault(
            (loop, at, item or thread), MarkedItem([], loop, subject, who, at, until)
        ).ids.append(pk)
    return list(groups.values()), len(shown) > A_PAGE
