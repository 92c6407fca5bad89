"""Syncs one IMAP folder: refreshes stored messages' flags, fetches new ones, and reports those now gone."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from urllib.parse import quote

from apps.mail.connectors.base import (
    Fetched,
    FetchedHeaders,
    Gone,
    Items,
    Known,
    Listed,
    Notice,
    SourceError,
    Unreadable,
)
from apps.mail.connectors.imap.connection import Connection, Row
from apps.mail.connectors.imap.folders import Folder
from apps.mail.connectors.imap.parts import Outline, outline_of
from apps.mail.identity import hashed
from apps.mail.models import Shelf
from apps.mail.reading.headers import Headers
from apps.mail.reading.limits import MAX_MESSAGE_BYTES

BATCH_MESSAGES = 200
BATCH_BYTES = 20_000_000
MAX_FAILURES = 20
LEAST_DOUBTFUL_LOSS = 5
MOST_OLD_ARRIVALS = 50  # More at once are an import or a restore, and not news.
FLAGS = {"seen", "flagged", "answered", "deleted"}
GMAIL_CATEGORIES = (Shelf.PRIMARY, Shelf.PROMOTIONS, Shelf.SOCIAL, Shelf.UPDATES, Shelf.FORUMS)
NAMING_HEADERS = "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID FROM SUBJECT DATE)]"
HISTORY_HEADERS = (
    "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID IN-REPLY-TO REFERENCES FROM TO CC SUBJECT DATE LIST-ID PRECEDENCE"
    " AUTO-SUBMITTED X-AUTOREPLY AUTHENTICATION-RESULTS REPLY-TO X-ORIGINAL-FROM CONTENT-TYPE)]"
)
MOST_HISTORY = 20_000  # The newest of a folder's older messages are read.
# A byte over the limit tells the parser so.
CAPPED_BODY = f"BODY.PEEK[]<0.{MAX_MESSAGE_BYTES + 1}>"


@dataclass(frozen=True)
class MessageToFetch:
    copy: Listed
    arrived: datetime | None
    size: int
    outline: Outline | None


def folder_of(key: str) -> str:
    return key.rsplit(":", 2)[0]


class FolderSync:
    def __init__(
        self, connection: Connection, folder: Folder, known: Known, user: str, reached: dict[str, list[int]]
    ) -> None:
        """Prepares to sync the folder that the connection has open.

        `reached` holds each folder's UIDVALIDITY, and its UIDNEXT as of its last whole sync.
        """
        self.connection, self.folder, self.known, self.user = connection, folder, known, user
        self.reached = reached
        self.state_items = ["FLAGS", "X-GM-LABELS"] if connection.is_gmail else ["FLAGS"]
        self.prefix = f"{folder.name}:{connection.uid_validity}:"
        self.gone: list[str] = []  # The folder no longer has these followed keys.
        self.news: set[int] = set()  # These came into the inbox since the last sync, whatever their dates.
        self.failures = 0

    def items(self, since: datetime) -> Items:
        followed = [key for key in self.known.followed if folder_of(key) == self.folder.name]
        void = [key for key in followed if not key.startswith(self.prefix)]
        yield from self.follow(
            [int(key.rpartition(":")[2]) for key in followed if key.startswith(self.prefix)]
        )
        validity, next_uid = self.reached.get(self.folder.name, (self.connection.uid_validity, 0))
        is_renumbered = validity != self.connection.uid_validity
        next_uid = 0 if is_renumbered else next_uid

        found = self.connection.search("SINCE", day_before(since))
        new = self.unknown(found)
        shelves = self.gmail_categories(day_before(since)) if new and self.connection.is_gmail else {}
        arrived = self.uids_from(next_uid) if next_uid and self.folder.role == "inbox" else set()
        old_arrivals = self.unknown(arrived - found)
        self.news = arrived if len(old_arrivals) <= MOST_OLD_ARRIVALS else set()
        yield from self.take(new, shelves)
        if self.news:
            yield from self.take(old_arrivals, {})
        elif old_arrivals:
            yield Notice(
                f"{len(old_arrivals)} older messages were put in {self.folder.name} at once, and are not "
                "sorted; `nexo-mail triage --since DATE` reads them."
            )
        yield from self.find_again(since, next_uid, found)

        self.gone += [] if self.failures else void
        is_rebuilt = is_renumbered or any("deleted" not in self.known.followed[key].flags for key in void)
        doubt = self.doubt(found, is_rebuilt)
        yield Gone(self.gone, doubt, is_rebuilt)
        if not self.failures:
            self.reached[self.folder.name] = [
                self.connection.uid_validity,
                next_uid if doubt else self.connection.uid_next,
            ]
        if self.known.history_from:
            before = self.connection.search("SINCE", self.known.history_from.date()) - found
            yield from self.history(self.unknown(before)[::-1])

    def unknown(self, uids: set[int]) -> list[int]:
        return sorted((uid for uid in uids if f"{self.prefix}{uid}" not in self.known.keys), reverse=True)

    def uids_from(self, first: int, *criteria: object) -> set[int]:
        if not self.connection.size or first == self.connection.uid_next:
            return set()
        found = self.connection.search("UID", f"{first}:*", *criteria)
        return {uid for uid in found if uid >= first}  # Such a range always holds the newest message.

    def find_again(self, since: datetime, next_uid: int, found: set[int]) -> Items:
        """Fetches older followed messages that have turned up under a new UID.

        An open request from before the window gets a new UID when it is moved, or its folder rebuilt.
        """
        older = [copy for copy in self.known.followed.values() if copy.received_at < since]
        if older and self.folder.role != "sent":
            first_day = day_before(min(copy.received_at for copy in older))
            candidates = self.unknown(self.uids_from(next_uid or 1, "SINCE", first_day) - found)
            yield from self.take(candidates, {}, only_ids={copy.message_id for copy in older})

    def doubt(self, found: set[int], is_rebuilt: bool) -> str:
        if is_rebuilt:
            return f"The folder {self.folder.name} was rebuilt on the server"
        live = {
            key
            for key, copy in self.known.followed.items()
            if key.startswith(self.prefix) and "deleted" not in copy.flags
        }
        lost = len(live.intersection(self.gone))
        if not found and (lost or self.folder.role == "inbox") and not self.connection.search("ALL"):
            return f"The folder {self.folder.name} is suddenly empty"
        # An emptied inbox goes on receiving mail.
        if lost >= max(LEAST_DOUBTFUL_LOSS, 0.9 * len(live)):
            return f"The folder {self.folder.name} is suddenly almost empty"
        return ""

    def history(self, uids: list[int]) -> Iterator[FetchedHeaders]:
        items = [*self.state_items, "INTERNALDATE", HISTORY_HEADERS]
        for _, row in self.connection.fetch(uids[-MOST_HISTORY:], items):
            if row and (headers := header_fields(row)) and not is_draft(row):
                arrived = row.get(b"INTERNALDATE")
                yield FetchedHeaders(headers, self.is_sent(row), arrived and arrived.astimezone(UTC))

    def is_sent(self, row: Row) -> bool:
        return self.folder.role == "sent" or b"\\sent" in lowered(row, b"X-GM-LABELS")

    def follow(self, uids: list[int]) -> Iterator[Listed]:
        for uid, row in self.connection.fetch(uids, self.state_items):
            if row and b"FLAGS" in row:
                yield Listed(f"{self.prefix}{uid}", self.flags(row))
            elif row is not None or not self.exists(uid):
                self.gone.append(f"{self.prefix}{uid}")

    def gmail_categories(self, first_day: date) -> dict[int, str]:
        """Returns the Gmail category of each UID from that day on.

        They are neither folders nor labels, and only Gmail's own search knows them.
        """
        if self.folder.role == "sent":
            return {}
        return {
            uid: category
            for category in GMAIL_CATEGORIES
            for uid in self.connection.search("SINCE", first_day, "X-GM-RAW", f"category:{category}")
        }

    def take(self, uids: list[int], shelves: dict[int, str], only_ids: set[str] | None = None) -> Items:
        for start in range(0, len(uids), BATCH_MESSAGES):
            yield from self.take_batch(uids[start : start + BATCH_MESSAGES], shelves, only_ids)

    def take_batch(self, uids: list[int], shelves: dict[int, str], only_ids: set[str] | None) -> Items:
        naming = ["X-GM-MSGID", "X-GM-THRID"] if self.connection.is_gmail else [NAMING_HEADERS]
        about = [*self.state_items, *naming, "INTERNALDATE", "RFC822.SIZE"]
        wanted = {}
        for uid, row in list(self.connection.fetch(uids, [*about, "BODYSTRUCTURE"])):
            if row is None:  # Most likely its structure is what broke.
                row = next(self.connection.fetch([uid], about))[1] or {}
            if is_draft(row):
                continue
            copy, arrived = self.listed(uid, row, shelves.get(uid, "")), row.get(b"INTERNALDATE")
            if copy.remote_id in self.known.remote_ids:
                yield copy  # It was moved here, or is also in another folder.
            elif only_ids is None or message_id_in(row) in only_ids:
                outline = outline_of(row.get(b"BODYSTRUCTURE"))
                size = outline.size if outline else row.get(b"RFC822.SIZE") or MAX_MESSAGE_BYTES + 1
                wanted[uid] = MessageToFetch(copy, arrived and arrived.astimezone(UTC), size, outline)
        for items, batch in batches(wanted):
            for uid, row in self.connection.fetch(batch, items):
                yield from self.fetched(uid, wanted[uid], row or {})

    def fetched(self, uid: int, wanted: MessageToFetch, row: Row) -> Items:
        outline = wanted.outline
        raw = assembled(outline, row) if outline else section(row, "")
        if not raw:  # This is the last resort, which even the oddest server answers.
            outline, raw = None, section(next(self.connection.fetch([uid], [CAPPED_BODY]))[1] or {}, "")
        if raw:
            omissions = outline.omissions if outline else []
            yield Fetched(wanted.copy, raw, wanted.arrived, omissions=omissions, is_news=uid in self.news)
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


def message_id_in(row: Row) -> str | None:
    headers = header_fields(row)
    return next(iter(Headers(headers).ids("message-id")), "") if headers else None


def is_draft(row: Row) -> bool:
    return b"\\draft" in {*lowered(row, b"FLAGS"), *lowered(row, b"X-GM-LABELS")}


def day_before(moment: datetime) -> date:
    """Returns the day before, since SINCE compares days in a zone of the server's choosing."""
    return moment.date() - timedelta(days=1)


def gmail_link(address: str, gmail_id: int) -> str:
    return f"https://mail.google.com/mail/u/?authuser={quote(address, safe='@')}#all/{gmail_id:x}"


def lowered(row: Row, item: bytes) -> set[bytes]:
    """Returns a row's flags or labels in lowercase.

    A label such as 2024 arrives as a number, and a quoted one with its backslash doubled.
    """
    return {v.lower().replace(b"\\\\", b"\\") for v in row.get(item) or () if isinstance(v, bytes)}


def batches(wanted: dict[int, MessageToFetch]) -> Iterator[tuple[list[str], list[int]]]:
    """Yields (what to fetch, UIDs), for messages of one shape that fit in memory together."""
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
