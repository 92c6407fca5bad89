"""Where a message is, and what the reader did with it there, across its copies."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import QuerySet

from apps.mail.models import Copy

PUT_AWAY = {"archived", "deleted"}


@dataclass(frozen=True)
class Whereabouts:
    sources: list[str]
    link: str | None
    flags: list[str]

    @property
    def is_put_away(self) -> bool:
        return bool(PUT_AWAY & set(self.flags))


def whereabouts(copies: QuerySet[Copy]) -> dict[int, Whereabouts]:
    """By message id."""
    by_message = defaultdict(list)
    fields = ("message", "source__name", "link", "flags", "in_sent_folder")
    for copy in copies.order_by("message", "source", "pk").values_list(*fields, named=True):
        by_message[copy.message].append(copy)
    return {
        message_id: Whereabouts(
            sources=list(dict.fromkeys(copy.source__name for copy in its_copies)),
            link=next(
                (c.link for c in sorted(its_copies, key=lambda c: "deleted" in c.flags) if c.link), None
            ),
            # A note to oneself stays in Sent after it has left the inbox.
            flags=merged([set(copy.flags) for copy in its_copies if not copy.in_sent_folder]),
        )
        for message_id, its_copies in by_message.items()
    }


def merged(copies: list[set[str]]) -> list[str]:
    """It is put away only once every copy is: a move leaves a deleted copy, and a forward an archived one."""
    present = [flags for flags in copies if "deleted" not in flags]
    flags = set[str]().union(*(present or copies)) - PUT_AWAY
    if copies and all(PUT_AWAY & each for each in copies):
        flags.add("archived" if present else "deleted")
    return sorted(flags)
