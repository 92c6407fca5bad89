"""Reads one folder: the state of the copies that we follow, then what is new."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from urllib.parse import quote

from apps.mail.connectors.base import Fetched, Headed, Items, Known, Listed, SourceError, Unreadable
from apps.mail.connectors.imap.connection import Connection, Row
from apps.mail.connectors.imap.folders import Folder
from apps.mail.connectors.imap.parts import Outline, outline_of
from apps.mail.identity import hashed
from apps.mail.models import Shelf
from apps.mail.reading.limits import MAX_MESSAGE_BYTES

BATCH_MESSAGES = 200
BATCH_BYTES = 20_000_000
MAX_FAILURES = 20
FLAGS = {"seen", "flagged", "answered", "deleted"}
GMAIL_CATEGORIES = (Shelf.PRIMARY, Shelf.PROMOTIONS, Shelf.SOCIAL, Shelf.UPDATES, Shelf.FORUMS)
NAMING_HEADERS = "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID FROM SUBJECT DATE)]"
HISTORY_HEADERS = (
    "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID IN-REPLY-TO REFERENCES FROM TO CC SUBJECT DATE LIST-ID PRECEDENCE"
    " AUTO-SUBMITTED X-AUTOREPLY AUTHENTICATION-RESULTS)]"
)
MOST_HISTORY = 20_000  # The newest of a folder's older messages are read.
# A byte over the limit tells the parser so.
CAPPED_BODY = f"BODY.PEEK[]<0.{MAX_MESSAGE_BYTES + 1}>"


@dataclass(frozen=True)
class Wanted:
    copy: Listed
    arrived: datetime | None
    size: int
    outline: Outline | None


def folder_of(key: str) -> str:
    return key.rsplit(":", 2)[0]


class FolderSync:
    def __init__(self, connection: Connection, folder: Folder, known: Known, user: str) -> None:
        self.connection, self.folder, self.known, self.user = connection, folder, known, user
        self.state_items = ["FLAGS", "X-GM-LABELS"] if connection.is_gmail else ["FLAGS"]
        self.prefix = f"{folder.name}:{connection.uid_validity}:"
        self.gone: list[str] = []  # followed keys that the folder no longer has
        self.failures = 0

    def items(self, since: datetime) -> Items:
        followed = [key for key in self.known.followed if folder_of(key) == self.folder.name]
        void = [key for key in followed if not key.startswith(self.prefix)]
        yield from self.follow(
            [int(key.rpartition(":")[2]) for key in followed if key.startswith(self.prefix)]
        )
        # After a UIDVALIDITY reset, what is still open from before the window has to be found again.
        lost = (self.known.followed[key] for key in void)
        oldest = min([since, *(copy.received_at for copy in lost if "deleted" not in copy.flags)])
        found = self.connection.search("SINCE", day_before(oldest))
        new = sorted((uid for uid in found if f"{self.prefix}{uid}" not in self.known.keys), reverse=True)
        shelves = self.gmail_categories(day_before(oldest)) if new and self.connection.is_gmail else {}
        for start in range(0, len(new), BATCH_MESSAGES):
            yield from self.take(
                new[start : start + BATCH_MESSAGES], shelves, since if oldest < since else None
            )
        self.gone += [] if self.failures else void
        if self.known.history_from:
            older = self.connection.search("SINCE", self.known.history_from.date()) - found
            yield from self.history(
                sorted(uid for uid in older if f"{self.prefix}{uid}" not in self.known.keys)
            )

    def history(self, uids: list[int]) -> Iterator[Headed]:
        items = [*self.state_items, "INTERNALDATE", HISTORY_HEADERS]
        for _, row in self.connection.fetch(uids[-MOST_HISTORY:], items):
            if row and (headers := header_fields(row)) and not is_draft(row):
                arrived = row.get(b"INTERNALDATE")
                yield Headed(headers, self.is_sent(row), arrived and arrived.astimezone(UTC))

    def is_sent(self, row: Row) -> bool:
        return self.folder.role == "sent" or b"\\sent" in lowered(row, b"X-GM-LABELS")

    def follow(self, uids: list[int]) -> Iterator[Listed]:
        for uid, row in self.connection.fetch(uids, self.state_items):
            if row and b"FLAGS" in row:
                yield Listed(f"{self.prefix}{uid}", self.flags(row))
            elif row is not None or not self.exists(uid):
                self.gone.append(f"{self.prefix}{uid}")

    def gmail_categories(self, first_day: date) -> dict[int, str]:
        """They are neither folders nor labels, and only Gmail's own search knows them."""
        if self.folder.role == "sent":
            return {}
        return {
            uid: category
            for category in GMAIL_CATEGORIES
            for uid in self.connection.search("SINCE", first_day, "X-GM-RAW", f"category:{category}")
        }

    def take(self, uids: list[int], shelves: dict[int, str], not_before: datetime | None) -> Items:
        naming = ["X-GM-MSGID", "X-GM-THRID"] if self.connection.is_gmail else [NAMING_HEADERS]
        about = [*self.state_items, *naming, "INTERNALDATE", "RFC822.SIZE"]
        wanted = {}
        for uid, row in list(self.connection.fetch(uids, [*about, "BODYSTRUCTURE"])):
            if row is None:  # most likely its structure is what broke
                row = next(self.connection.fetch([uid], about))[1] or {}
            if is_draft(row):
                continue
            copy, arrived = self.listed(uid, row, shelves.get(uid, "")), row.get(b"INTERNALDATE")
            if copy.remote_id in self.known.remote_ids:
                yield copy  # moved here, or also in another folder
            elif not (not_before and arrived and arrived < not_before - timedelta(days=2)):
                outline = outline_of(row.get(b"BODYSTRUCTURE"))
                size = outline.size if outline else row.get(b"RFC822.SIZE") or MAX_MESSAGE_BYTES + 1
                wanted[uid] = Wanted(copy, arrived and arrived.astimezone(UTC), size, outline)
        for items, batch in batches(wanted):
            for uid, row in self.connection.fetch(batch, items):
                yield from self.fetched(uid, wanted[uid], row or {})

    def fetched(self, uid: int, wanted: Wanted, row: Row) -> Items:
        outline = wanted.outline
        raw = assembled(outline, row) if outline else section(row, "")
        if not raw:  # the last resort, which even the oddest server answers
            outline, raw = None, section(next(self.connection.fetch([uid], [CAPPED_BODY]))[1] or {}, "")
        if raw:
            yield Fetched(wanted.copy, raw, wanted.arrived, omissions=outline.omissions if outline else [])
        elif self.exists(uid):
            self.failures += 1
            yield Unreadable(f"The server would not send message {uid} of {self.folder.name}; open it there.")
            if self.failures >= MAX_FAILURES:
                raise SourceError(f"The server would not send the messages of {self.folder.name}; try later.")

    def exists(self, uid: int) -> bool:
        return uid in self.connection.search("UID", uid)

    def flags(self, row: Row) -> list[str]:
        flags = [flag for flag in FLAGS if b"\\" + flag.encode() in lowered(row, b"FLAGS")]
        is_archived = self.folder.role in ("archive", "all") and b"\\inbox" not in lowered(
            row, b"X-GM-LABELS"
        )
        return flags + ["archived"] * is_archived + ["deleted"] * (self.folder.role == "trash")

    def listed(self, uid: int, row: Row, shelf: str) -> Listed:
        gmail_id = row.get(b"X-GM-MSGID")
        headers = header_fields(row)
        is_named = headers and b"message-id:" in headers.lower()
        fingerprint = hashed(f"{row.get(b'RFC822.SIZE')} {headers!r}")[:32] if is_named else ""
        return Listed(
            key=f"{self.prefix}{uid}",
            flags=self.flags(row),
            in_sent_folder=self.is_sent(row),
            remote_id=str(gmail_id or fingerprint),
            remote_thread=str(row.get(b"X-GM-THRID") or ""),
            link=gmail_link(self.user, int(gmail_id)) if gmail_id else "",
            shelf=shelf,
        )


def header_fields(row: Row) -> bytes | None:
    return next((value for key, value in row.items() if key.startswith(b"BODY[HEADER.FIELDS")), None)


def is_draft(row: Row) -> bool:
    return b"\\draft" in {*lowered(row, b"FLAGS"), *lowered(row, b"X-GM-LABELS")}


def day_before(moment: datetime) -> date:
    """SINCE compares days in a zone of the server's choosing."""
    return moment.date() - timedelta(days=1)


def gmail_link(address: str, gmail_id: int) -> str:
    return f"https://mail.google.com/mail/u/?authuser={quote(address, safe='@')}#all/{gmail_id:x}"


def lowered(row: Row, item: bytes) -> set[bytes]:
    """A label such as 2024 arrives as a number, and a quoted one with its backslash doubled."""
    return {v.lower().replace(b"\\\\", b"\\") for v in row.get(item) or () if isinstance(v, bytes)}


def batches(wanted: dict[int, Wanted]) -> Iterator[tuple[list[str], list[int]]]:
    """(what to fetch, UIDs), for messages of one shape that fit in memory together."""
    by_shape = defaultdict(list)
    for uid, message in wanted.items():
        sections = message.outline.sections if message.outline else [""]
        too_big = message.size > MAX_MESSAGE_BYTES
        by_shape[(CAPPED_BODY,) if too_big else tuple(f"BODY.PEEK[{name}]" for name in sections)].append(uid)
    for items, uids in by_shape.items():
        batch: list[int] = []
        total = 0
        for uid in uids:
            if batch and total + wanted[uid].size > BATCH_BYTES:
                yield list(items), batch
                batch, total = [], 0
            batch.append(uid)
            total += wanted[uid].size
        yield list(items), batch


def section(row: Row, name: str) -> bytes | None:
    key = f"BODY[{name}]".encode()
    return row.get(key, row.get(key + b"<0>"))


def assembled(outline: Outline, row: Row) -> bytes | None:
    pieces = [piece if isinstance(piece, bytes) else section(row, piece) for piece in outline.pieces]
    return None if None in pieces or not section(row, "HEADER") else b"".join(filter(None, pieces))
