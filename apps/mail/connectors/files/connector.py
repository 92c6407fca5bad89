"""Implements the connector that reads mail from files on disk."""

import hashlib
import os
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from apps.core.errors import UsageProblem
from apps.mail.connectors.base import (
    HISTORY,
    Connector,
    Fetched,
    FetchedHeaders,
    Items,
    Known,
    Listed,
    Notice,
    SourceError,
    Unreadable,
)
from apps.mail.connectors.files import formats, takeout
from apps.mail.connectors.watchdog import note_progress
from apps.mail.reading.headers import Headers, header_block

MAILDIR_FLAGS = {"F": "flagged", "R": "answered", "S": "seen", "T": "deleted"}
PROBED = 5  # A test of the source reads this many messages.
READER_VERSION = 2  # Raising it has unchanged files read once more, for the state of their mail.


class FileConnector(Connector):
    """Reads an mbox, a Maildir, an .eml or .emlx file, or a folder of any of them."""

    kind = "files"

    @classmethod
    def recognise(cls, target: str) -> str | None:
        return str(Path(os.path.expanduser(target)).resolve()) if target else None  # noqa: PTH111 (never raises)

    @property
    def root(self) -> Path:
        return Path(self.source.target)

    def default_name(self) -> str:
        return self.root.name or str(self.root)

    def validate(self) -> None:
        super().validate()
        if fault := self.unavailable():
            raise UsageProblem(fault)

    def unavailable(self) -> str | None:
        return path_fault(self.root)

    def probe(self) -> str:
        files, faults = list_files(self.root)
        sample = list(islice((item for path in files for item in read_file(path, self.root)), PROBED))
        if not any(isinstance(item, Fetched) for item in sample):
            faults += [item for item in sample if isinstance(item, Unreadable)]
        if faults:
            raise SourceError(faults[0].reason)
        return self.source.target

    def fetch(self, since: datetime, known: Known) -> Items:
        started = time.time() - 2  # Some file systems keep times in steps of two seconds.
        files, faults = list_files(self.root)
        yield from faults
        signature = hashlib.sha256(repr([READER_VERSION, *map(stamp, files)]).encode()).hexdigest()
        # Files have no index of dates, so an earlier `since` means reading them again.
        is_read = self.cursor.get("signature") == signature and self.cursor["since"] <= since.timestamp()
        if is_read and not known.history_from:
            yield from map(Notice, self.cursor.get("notices", []))
            return
        has_mail, too_old = bool(known.keys), []
        for path in files:
            if formats.in_maildir(path) and maildir_key(path) in known.keys:
                yield Listed(maildir_key(path), maildir_flags(path))
                continue
            # Unlike a server's, a folder's past can change: an export may be dropped in at any time.
            is_unread = known.history_from or changed_at(path) >= self.cursor.get("read_at", 0)
            for item in read_file(path, self.root):
                if isinstance(item, Unreadable):
                    faults.append(item)
                    yield item
                elif item.copy.key in known.keys:
                    yield item.copy
                elif takeout.is_unwanted(takeout.labels_in(headers := Headers(item.raw))):
                    continue
                elif (arrival := headers.arrival() or since) >= since:
                    has_mail = True
                    yield item
                else:
                    too_old += [] if item.copy.in_sent_folder else [arrival]
                    if arrival >= since - HISTORY and is_unread:
                        yield FetchedHeaders(header_block(item.raw), item.copy.in_sent_folder)
        notices = [all_too_old(self.source.name, too_old)] if too_old and not has_mail else []
        yield from map(Notice, notices)
        cursor = {"signature": signature, "since": since.timestamp(), "read_at": started, "notices": notices}
        # After a fault the next run reads them again, and says so again.
        self.cursor = {} if faults else cursor


def all_too_old(name: str, arrivals: list[datetime]) -> str:
    return (
        f"{name} has only mail from before the window, the newest of {max(arrivals):%Y-%m-%d}; "
        f"`nexo-mail triage --since {min(arrivals) - timedelta(days=1):%Y-%m-%d}` reads it all."
    )


def list_files(root: Path) -> tuple[list[Path], list[Unreadable]]:
    """Returns the mail files under a path, and the folders there that cannot be opened."""
    if fault := path_fault(root):
        raise SourceError(fault)
    errors: list[OSError] = []
    files = list(formats.mail_files(root, errors.append))
    if not files and not errors and not (root / "cur").is_dir():
        raise SourceError(f"{root} holds no mail; choose a folder with mbox, Maildir, .eml or .emlx files.")
    return files, [cannot_open(Path(error.filename), error) for error in errors]


def path_fault(path: Path) -> str | None:
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return f"{path} does not exist; check the path."
    except OSError as error:
        return cannot_open(path, error).reason
    return None if path.is_file() or path.is_dir() else f"{path} is no ordinary file; save the mail to one."


def read_file(path: Path, root: Path) -> Iterator[Fetched | Unreadable]:
    in_maildir = formats.in_maildir(path)
    try:
        modified = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        for number, raw in enumerate(formats.messages_in(path), 1):
            note_progress()
            if not (headers := Headers(raw)).look_like_mail():
                where = path if number == 1 else f"Message {number} of {path}"
                yield Unreadable(
                    f"{where} is not mail (it has no mail headers); remove it or export it again."
                )
                continue
            copy = Listed(
                key=maildir_key(path) if in_maildir else hashlib.sha256(raw).hexdigest(),
                flags=maildir_flags(path) if in_maildir else [],
                in_sent_folder=formats.is_sent_mail(path, root),
            )
            yield Fetched(takeout.as_labelled(copy, headers), raw, modified)
    except OSError as error:
        yield cannot_open(path, error)


def maildir_flags(path: Path) -> list[str]:
    return [flag for letter, flag in MAILDIR_FLAGS.items() if letter in path.name.partition(":2,")[2]]


def maildir_key(path: Path) -> str:
    """Returns a key that stays the same after a message moves from new to cur, or gains a flag."""
    return hashlib.sha256(os.fsencode(path.parent.parent / path.name.partition(":")[0])).hexdigest()


def changed_at(path: Path) -> float:
    """Returns when it was last written or moved, which for a copy is later than its own date says."""
    try:
        return path.stat().st_ctime
    except OSError:
        return 0


def stamp(path: Path) -> tuple[str, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return str(path), status.st_size, status.st_mtime_ns


def cannot_open(path: Path, error: OSError) -> Unreadable:
    return Unreadable(f"{path} cannot be opened ({error.strerror}); check the file and its permissions.")
