"""Finds the messages that may be about the same payment, event or request, by their lookup keys.

Two messages can be joined only if one seeks a key that the other offers.

Joining looks its candidates up by these keys, and `connected_messages` follows the same ones. That is why
joining a part of the mail again gives the rows that joining all of it would.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from hashlib import blake2b
from itertools import islice
from typing import Generic, Protocol, TypeVar

from apps.core.chunks import chunks
from apps.joins.models import JoinKey

# Only so many of the latest rows under a key are compared, so that time stays linear.
MOST_CANDIDATES = 12


@dataclass
class Keys:
    offers: list[str] = field(default_factory=list)
    seeks: list[str] = field(default_factory=list)

    def share(self, *keys: str) -> None:
        self.offers += keys
        self.seeks += keys

    def offer_on(self, key: str, day: date, days: int) -> None:
        """Offers a key to the messages of the following `days`, and perhaps as many more."""
        self.offers.append(f"{key} {day.toordinal() // days}")

    def seek_on(self, key: str, day: date, days: int) -> None:
        self.seeks += [f"{key} {day.toordinal() // days - back}" for back in (0, 1)]


class Keyed(Protocol):
    @property
    def message_id(self) -> int: ...

    @property
    def keys(self) -> Keys: ...


K = TypeVar("K", bound=Keyed)
Row = TypeVar("Row")


class Index(Generic[Row]):
    """Holds the rows joined so far, by the keys that their messages offer."""

    def __init__(self) -> None:
        self.rows: dict[str, dict[int, Row]] = defaultdict(dict)

    def add(self, keys: Keys, row: Row) -> None:
        for key in keys.offers:
            self.rows[key].pop(id(row), None)
            self.rows[key][id(row)] = row

    def candidates(self, keys: Keys) -> list[Row]:
        """Returns the rows under each key sought, in the order of the keys and the latest first."""
        found: dict[int, Row] = {}
        for key in keys.seeks:
            found.update(islice(reversed(self.rows[key].items()), MOST_CANDIDATES))
        return list(found.values())


def connected_messages(
    stage: str, message_ids: Iterable[int], load: Callable[[list[int]], Sequence[K]]
) -> tuple[set[int], list[K]]:
    """Follows these messages' old and new keys as far as they lead, and stores the new ones.

    Returns the ids of the messages reached, and what `load` gave for them.
    """
    reached: set[int] = set()
    followed: set[int] = set()
    found: list[K] = []
    frontier = set(message_ids)
    while frontier:
        reached |= frontier
        counterparts = set()
        for ids in chunks(frontier):
            found += (loaded := load(ids))
            counterparts |= {-number for number in renew_keys(stage, ids, loaded)}
        frontier = set()
        for numbers in chunks(counterparts - followed):
            frontier.update(JoinKey.objects.filter(number__in=numbers).values_list("message_id", flat=True))
        followed |= counterparts
        frontier -= reached
    return reached, found


def renew_keys(stage: str, message_ids: list[int], loaded: Sequence[Keyed]) -> set[int]:
    """Returns the numbers of both the keys that these messages had and those that they have now."""
    stored = JoinKey.objects.filter(stage=stage, message_id__in=message_ids)
    old = {(owner, number): pk for pk, owner, number in stored.values_list("pk", "message_id", "number")}
    new = {
        (each.message_id, sign * number_of(f"{stage} {key}"))
        for each in loaded
        for sign, keys in ((1, each.keys.offers), (-1, each.keys.seeks))
        for key in keys
    }
    for pks in chunks(old[pair] for pair in old.keys() - new):
        JoinKey.objects.filter(pk__in=pks).delete()
    JoinKey.objects.bulk_create(
        JoinKey(stage=stage, message_id=owner, number=number) for owner, number in new - old.keys()
    )
    return {number for _, number in new | old.keys()}


def number_of(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(), digest_size=7).digest()) + 1
