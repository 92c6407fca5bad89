"""Defines types for the fields of dataclasses that are written to digest.json."""

from datetime import datetime
from typing import Annotated, TypeVar

from pydantic import Field, PlainSerializer

T = TypeVar("T")

# Code works with such a field, and no file holds it.
Internal = Annotated[T, Field(exclude=True)]
# Left to itself, pydantic would write UTC as Z.
Moment = Annotated[datetime, PlainSerializer(lambda moment: moment.isoformat(timespec="seconds"))]
