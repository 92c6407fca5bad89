"""Defines pydantic annotations that leave a field out of digest.json, or format its time."""

from datetime import datetime
from typing import Annotated, TypeVar

from pydantic import Field, PlainSerializer

T = TypeVar("T")

# Code works with such a field, and no file holds it.
Internal = Annotated[T, Field(exclude=True)]
# Left to itself, pydantic would write UTC as Z.
Moment = Annotated[datetime, PlainSerializer(lambda moment: moment.isoformat(timespec="seconds"))]
