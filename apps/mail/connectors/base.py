"""Defines the Connector interface that every kind of mail source implements, and the items it yields."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import ClassVar, NamedTuple, Protocol

from apps.core.errors import Problem, UsageProblem
from apps.mail.models import Source

HISTORY = timedelta(days=90)  # Headers are read this far back from the window.


class SourceError(Problem):
    """Is raised when a source could not be read. The message never holds a password."""


class Unreachable(SourceError):
    """Is raised when no answer came, as when the network is not up yet. Trying again does no harm."""


class CommandRefused(Exception):
    """Is raised when a connector refuses a command that is not on its list of reads."""


class SignInRefused(SourceError):
    """Is raised when a source refuses the sign-in.

    Trying again unchanged would be no use, and could lock the account.
    """

    def __init__(self, message: str, *, certain_after: int = 1) -> None:
        super().__init__(message)
        self.certain_after = certain_after  # It takes this many refusals in a row to pause the schedule.


@dataclass(frozen=True)
class Listed:
    """Describes a copy of a message in a source, and its flags.

    By itself it updates a known key, or adds a key to a known `remote_id`.
    """

    key: str  # It names this copy within its source, for good.
    flags: Sequence[str] = ()
    in_sent_folder: bool = False
    remote_id: str = ""
    remote_thread: str = ""
    link: str = ""
    shelf: str = ""


@dataclass(frozen=True)
class Fetched:
    copy: Listed
    raw: bytes  # This is the message in RFC 5322 form.
    provider_time: datetime | None = None
    second_hand: bool = False
    omissions: Sequence[str] = ()
    is_news: bool = False  # It has just come into the inbox, so it is judged however old it is.


@dataclass(frozen=True)
class FetchedHeaders:
    """Holds the headers alone of a message from before the window."""

    raw: bytes
    in_sent_folder: bool = False
    provider_time: datetime | None = None


@dataclass(frozen=True)
class Unreadable:
    reason: str
    is_final: bool = False  # No later sync could read it either, so none needs to look back for it.


@dataclass(frozen=True)
class Gone:
    """Lists followed copies that a folder no longer lists. They count only if the sync comes to its end."""

    keys: Sequence[str]
    doubt: str = ""  # It says why the listing may be wrong, as a sentence without its full stop.
    is_rebuilt: bool = False


@dataclass(frozen=True)
class Notice:
    """Holds a sentence for the briefing about something that is no fault."""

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
    """Holds what is stored of a source. It grows as the connector yields."""

    keys: set[str] = field(default_factory=set)
    remote_ids: set[str] = field(default_factory=set)
    # These are the copies whose state matters, by key.
    followed: dict[str, Followed] = field(default_factory=dict)
    history_from: datetime | None = None  # If set, headers are wanted from then up to the window.

    def gone(self, key: str) -> Listed:
        return Listed(key, [*self.followed[key].flags, "deleted"])


class Dialogue(Protocol):
    """Talks to the reader while a source is being set up."""

    def tell(self, text: str) -> None: ...
    def ask(self, question: str, *, secret: bool = False) -> str: ...
    def agrees(self, question: str) -> bool: ...


class Connector(ABC):
    kind: ClassVar[str]
    settings: ClassVar[tuple[str, ...]] = ()  # These are the keys of `Source.options` that it takes.

    def __init__(self, source: Source) -> None:
        self.source = source
        self.cursor = dict(source.cursor)  # It is stored once all that `fetch` yielded is stored.
        self.own_addresses: set[str] = set()  # It grows as the connector learns them.

    @classmethod
    @abstractmethod
    def recognise(cls, target: str) -> str | None:
        """Returns the target as we store it, or None if it is another kind's.

        Raises UsageProblem if it is mistyped.
        """

    @abstractmethod
    def default_name(self) -> str: ...

    def validate(self) -> None:
        """Raises UsageProblem for a setting that could never work."""
        if stranger := next((name for name in self.source.options if name not in self.settings), None):
            raise UsageProblem(f"This kind of source has no {stranger.replace('_', ' ')}; leave that out.")

    def set_up(self, reader: Dialogue) -> None:  # noqa: B027 (most kinds need nothing)
        """Gets what only the reader can give, such as a password, and puts it on the unsaved source."""

    @abstractmethod
    def unavailable(self) -> str | None:
        """Returns why the source cannot run, as far as this machine can tell without connecting."""

    @abstractmethod
    def probe(self) -> str:
        """Tries the source without fetching mail, and says what it will read. Raises a Problem."""

    def choices(self) -> dict[str, bool]:
        """Returns the folders, boxes or accounts that the reader can pick, and whether each is read."""
        return {}

    @abstractmethod
    def fetch(self, since: datetime, known: Known) -> Items:
        """Yields new mail from `since` on, and the state of followed copies. Closing it disconnects."""
