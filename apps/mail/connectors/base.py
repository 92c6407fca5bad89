from abc import ABC, abstractmethod
from collections.abc import Container, Generator
from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar

from apps.core.errors import Problem
from apps.mail.models import Source


class SourceError(Problem):
    """A source could not be read. The message never holds a password."""


@dataclass(frozen=True)
class Fetched:
    key: str  # names this copy within its source, for good
    raw: bytes  # RFC 5322
    where: str  # names it for a person
    provider_time: datetime | None = None
    in_sent_folder: bool = False
    flags: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Unreadable:
    reason: str


class Connector(ABC):
    kind: ClassVar[str]
    needs_password: ClassVar[bool] = False

    def __init__(self, source: Source) -> None:
        self.source = source
        self.cursor = dict(source.cursor)  # stored again once all that `fetch` yielded is stored

    @classmethod
    @abstractmethod
    def recognise(cls, target: str) -> str | None:
        """The target as we store it, or None if it is another kind's. Raises UsageProblem if mistyped."""

    @abstractmethod
    def default_name(self) -> str: ...

    def own_address(self) -> str | None:
        return None

    @abstractmethod
    def unavailable(self) -> str | None:
        """Why the source cannot run, as far as this machine can tell without connecting."""

    @abstractmethod
    def probe(self) -> None:
        """Try the source without fetching mail. Raises a Problem."""

    @abstractmethod
    def fetch(self, since: datetime, known: Container[str]) -> Generator[Fetched | Unreadable, None, None]:
        """Yield each message from `since` on whose key is not known. Closing the generator disconnects."""
