from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import ClassVar, NamedTuple, Protocol

from apps.core.errors import Problem, UsageProblem
from apps.mail.models import Source

HISTORY = timedelta(days=90)  # Headers are read this far back from the window.


class SourceError(Problem):
    """A source could not be read. The message never holds a password."""


class Unreachable(SourceError):
    """No answer came, as when the network is not up yet. Trying again does no harm."""


class CommandRefused(Exception):
    """A connector's gate stopped something that is not on its list of reads."""


class SignInRefused(SourceError):
    """Trying again unchanged would be no use, and could lock the account."""

    def __init__(self, message: str, *, certain_after: int = 1) -> None:
        super().__init__(message)
        self.certain_after = certain_after  # It takes this many refusals in a row to pause the schedule.


@dataclass(frozen=True)
class Listed:
    """A copy, and how it stands. By itself it updates a known key, or adds a key to a known `remote_id`."""

    key: str  # names this copy within its source, for good
    flags: Sequence[str] = ()
    in_sent_folder: bool = False
    remote_id: str = ""
    remote_thread: str = ""
    link: str = ""
    shelf: str = ""


@dataclass(frozen=True)
class Fetched:
    copy: Listed
    raw: bytes  # RFC 5322
    provider_time: datetime | None = None
    second_hand: bool = False
    omissions: Sequence[str] = ()
    is_news: bool = False  # It has just come into the inbox, so it is judged however old it is.


@dataclass(frozen=True)
class FetchedHeaders:
    """The headers alone of a message from before the window."""

    raw: bytes
    in_sent_folder: bool = False
    provider_time: datetime | None = None


@dataclass(frozen=True)
class Unreadable:
    reason: str
    is_final: bool = False  # No later sync could read it either, so none needs to look back for it.


@dataclass(frozen=True)
class Gone:
    """Followed copies that a folder no longer lists. They count only if the sync comes to its end."""

    keys: Sequence[str]
    doubt: str = ""  # Why the listing may be wrong, as a sentence without its full stop.
    is_rebuilt: bool = False


@dataclass(frozen=True)
class Notice:
    """A sentence for the briefing about something that is no fault."""

    text: str


Item = Listed | Fetched | FetchedHeaders | Gone | Unreadable | Notice
Items = Generator[Item, None, None]


class Followed(NamedTuple):
    flags: list[str]
    received_at: datetime
    message: int
    message_id: str
    missing_since: datetime | None


@dataclass
class Known:
    """What is stored of a source. It grows as the connector yields."""

    keys: set[str] = field(default_factory=set)
    remote_ids: set[str] = field(default_factory=set)
    followed: dict[str, Followed] = field(default_factory=dict)  # by key, the copies whose state matters
    history_from: datetime | None = None  # If set, headers are wanted from then up to the window.

    def gone(self, key: str) -> Listed:
        return Listed(key, [*self.followed[key].flags, "deleted"])


class Dialogue(Protocol):
    """The reader, while a source is being set up."""

    def tell(self, text: str) -> None: ...
    def ask(self, question: str, *, secret: bool = False) -> str: ...
    def agrees(self, question: str) -> bool: ...


class Connector(ABC):
    kind: ClassVar[str]
    settings: ClassVar[tuple[str, ...]] = ()  # the keys of `Source.options` that it takes

    def __init__(self, source: Source) -> None:
        self.source = source
        self.cursor = dict(source.cursor)  # stored once all that `fetch` yielded is stored
        self.own_addresses: set[str] = set()  # as far as they are known yet

    @classmethod
    @abstractmethod
    def recognise(cls, target: str) -> str | None:
        """The target as we store it, or None if it is another kind's. Raises UsageProblem if mistyped."""

    @abstractmethod
    def default_name(self) -> str: ...

    def validate(self) -> None:
        """Raises UsageProblem for a setting that could never work."""
        if stranger := next((name for name in self.source.options if name not in self.settings), None):
            raise UsageProblem(f"This kind of source has no {stranger.replace('_', ' ')}; leave that out.")

    def set_up(self, reader: Dialogue) -> None:  # noqa: B027 (most kinds need nothing)
        """Get what only the reader can give, such as a password, and put it on the unsaved source."""

    @abstractmethod
    def unavailable(self) -> str | None:
        """Why the source cannot run, as far as this machine can tell without connecting."""

    @abstractmethod
    def probe(self) -> str:
        """Try the source without fetching mail, and say what it will read. Raises a Problem."""

    def choices(self) -> dict[str, bool]:
        """The folders, boxes or accounts that the reader can pick, and whether each is read."""
        return {}

    @abstractmethod
    def fetch(self, since: datetime, known: Known) -> Items:
        """Yield new mail from `since` on, and the state of followed copies. Closing it disconnects."""
