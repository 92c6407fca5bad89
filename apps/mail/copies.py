"""Works out a message's sources, link and flags from its copies in each inbox and folder."""

from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import QuerySet

from apps.mail.models import Copy

PUT_AWAY = {"archived", "deleted"}


@dataclass(frozen=True, slots=True)
class CopyState:
    sources: list[str]
    link: str | None
    flags: list[str]

    @property
    def is_put_away(self) -> bool:
        return not PUT_AWAY.isdisjoint(self.flags)


def copy_states(copies: QuerySet[Copy]) -> dict[int, CopyState]:
    """Returns the state of each message that has one of these copies, by its id."""
    fields = ("message", "source__name", "link", "flags", "in_sent_folder")
    rows = copies.order_by("message", "source", "pk").values_list(*fields).iterator()
    return {pk: of_copies([row[1:] for row in its_rows]) for pk, its_rows in groupby(rows, itemgetter(0))}


def of_copies(copies: list[tuple[Any, ...]]) -> CopyState:
    links = sorted((("deleted" in flags, link) for _, link, flags, _ in copies if link), key=itemgetter(0))
    return CopyState(
        sources=list(dict.fromkeys(copy[0] for copy in copies)),
        link=links[0][1] if links else None,
        # A note to oneself stays in Sent after it has left the inbox.
        flags=merged([set(flags) for _, _, flags, in_sent_folder in copies if not in_sent_folder]),
    )


def merged(copies: list[set[str]]) -> list[str]:
    """Returns the flags of a message, given those of its copies.

    It is put away only once every copy is: a move leaves a deleted copy, and a forward an archived one.
    """
    present = [flags for flags in copies if "deleted" not in flags]
    flags = set[str]().union(*(present or copies)) - PUT_AWAY
    if copies and all(PUT_AWAY & each for each in copies):
        flags.add("archived" if present else "deleted")
    return sorted(flags)
