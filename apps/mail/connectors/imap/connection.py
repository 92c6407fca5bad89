"""Runs EXAMINE, SEARCH and FETCH on a signed-in IMAP client, in batches, and reconnects if it drops."""

import re
import ssl
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from typing import Any, TypeVar

from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from apps.core.text import one_line
from apps.mail.connectors.base import SourceError
from apps.mail.connectors.imap.read_only import ReadOnlyClient
from apps.mail.connectors.imap.session import stop_if_not_connected
from apps.mail.connectors.watchdog import note_progress

Result = TypeVar("Result")
Row = dict[bytes, Any]

# This is enough to corner, by halving, one message that makes the server hang up.
MAX_RECONNECTS = 12
MAX_UIDS_A_COMMAND = 500
DROPPED = (IMAPClientAbortError, ConnectionError, ssl.SSLError)
OVER_A_LIMIT = re.compile(r"\[(OVERQUOTA|THROTTLED|LIMIT)\]|request is throttled", re.I)


class Connection(ExitStack):
    def __init__(self, connect: Callable[[], AbstractContextManager[ReadOnlyClient]]) -> None:
        super().__init__()
        self.connect = connect
        self.client = self.enter_context(connect())
        self.reconnects = 0
        self.folder: str | None = None
        self.uid_validity = self.uid_next = self.size = 0

    @property
    def is_gmail(self) -> bool:
        return bool(self.client.has_capability("X-GM-EXT-1"))

    @property
    def message_limit(self) -> int | None:
        """Returns the server's MESSAGELIMIT, if it has one.

        Yahoo cuts a search or fetch of more messages than this, and may still answer OK.
        """
        limits = (re.fullmatch(rb"MESSAGELIMIT=([1-9]\d*)", name) for name in self.client.capabilities())
        return next((int(limit[1]) for limit in limits if limit), None)

    def reconnect(self, cause: Exception) -> None:
        if self.reconnects >= MAX_RECONNECTS:
            raise cause
        self.reconnects += 1
        self.close()
        self.client = self.enter_context(self.connect())
        if self.folder and self.examine(self.folder)[b"UIDVALIDITY"] != self.uid_validity:
            raise SourceError(
                f"The folder {self.folder} was renumbered mid-sync; the next run reads it again."
            )

    def retry_on_disconnect(self, command: Callable[[], Result]) -> Result:
        while True:
            try:
                return command()
            except DROPPED as error:
                stop_if_not_connected(error)
                self.reconnect(error)

    def examine(self, folder: str) -> Row:
        return dict(self.client.select_folder(folder, readonly=True))

    def open(self, folder: str) -> None:
        self.folder = None
        status = self.retry_on_disconnect(lambda: self.examine(folder))
        self.folder, self.uid_validity, self.size = folder, status[b"UIDVALIDITY"], status[b"EXISTS"]
        self.uid_next = status.get(b"UIDNEXT", 0)

    def search(self, *criteria: Any) -> set[int]:
        def found(*more: str) -> set[int]:
            return set(self.retry_on_disconnect(lambda: self.client.search([*more, *criteria])))

        limit = self.message_limit
        if not limit or self.size <= limit:
            return found()
        # It searches by position and downwards, so an expunge meanwhile repeats a message and skips none.
        return set().union(
            *(found(f"{max(top - limit, 0) + 1}:{top}") for top in range(self.size, 0, -limit))
        )

    def fetch(self, uids: list[int], items: list[str]) -> Iterator[tuple[int, Row | None]]:
        """Yields each UID's row: empty if the server left it out, and None if it could not be had."""
        step = min(self.message_limit or MAX_UIDS_A_COMMAND, MAX_UIDS_A_COMMAND)
        for start in range(0, len(uids), step):
            yield from self.fetch_halving(uids[start : start + step], items)

    def fetch_halving(self, uids: list[int], items: list[str]) -> Iterator[tuple[int, Row | None]]:
        """Yields each UID's row, trying smaller batches after a failure.

        One bad message fails its whole batch, so the batch is halved until that one stands alone.
        """
        rows = self.try_fetch(uids, items)
        if rows:
            note_progress()
        if rows is not None or len(uids) == 1:
            yield from ((uid, None if rows is None else rows.get(uid, {})) for uid in uids)
        else:
            yield from self.fetch_halving(uids[: len(uids) // 2], items)
            yield from self.fetch_halving(uids[len(uids) // 2 :], items)

    def try_fetch(self, uids: list[int], items: list[str]) -> dict[int, Row] | None:
        try:
            return dict(self.client.fetch(uids, items))
        except DROPPED as error:
            stop_if_refused_throughout(error)
            self.reconnect(error)
        except IMAPClientError as error:
            stop_if_refused_throughout(error)
        except (IndexError, RecursionError, TypeError, ValueError):
            pass  # The parser of imapclient raises these on a structure that it does not expect.
        return None


def stop_if_refused_throughout(error: Exception) -> None:
    """Raises for a refusal that every further command would meet too."""
    if OVER_A_LIMIT.search(str(error)):
        said = one_line(str(error), 150)
        raise SourceError(f"The account is over its provider's limit ({said}); a later run goes on.")
    stop_if_not_connected(error)
