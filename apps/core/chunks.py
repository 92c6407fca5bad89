"""Splits long lists of values into batches for database queries."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def chunks(values: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Yields the values a few at a time, since a query takes only so many."""
    rest = iter(values)
    while chunk := list(islice(rest, size)):
        yield chunk
