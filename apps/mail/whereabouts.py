"""Where a message is, and what the reader did with it there, across its copies."""

from collections import defaultdict
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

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
        return not PUT_AWAY.isdisjoint(self.flags)


def whereabouts(copies: QuerySet[Copy]) -> dict[int, Whereabouts]:
    """By message id."""
    by_message = defaultdict(list)
    fields = ("message", "source__name", "link", "flags", "in_sent_folder")
    for message_id, *copy in copies.order_by("message", "source", "pk").values_list(*fields):
        by_message[message_id].append(copy)
    return {message_id: of_copies(its_copies) for message_id, its_copies in by_message.items()}


def of_copies(copies: list[list[Any]]) -> Whereabouts:
    links = sorted((("deleted" in flags, link) for _, link, flags, _ in copies if link), key=itemgetter(0))
    return Whereabouts(
        sources=list(dict.fromkeys(copy[0] for copy in copies)),
        link=links[0][1] if links else None,
        # A note to oneself stays in Sent after it has left the inbox.
        flags=merged([set(flags) for _, _, flags, in_sent_folder in copies if not in_sent_folder]),
    )


def merged(copies: list[set[str]]) -> list[str]:
    """It is put away only once every copy is: a move leaves a deleted copy, and a forward an archived one."""
    present = [flags for flags in copies if "deleted" not in flags]
    flags = set[str]().union(*(present or copies)) - PUT_AWAY
    if copies and all(PUT_AWAY & each for each in copies):
        flags.add("archived" if present else "deleted")
    return sorted(flags)
