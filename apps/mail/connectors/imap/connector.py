import re
from collections.abc import Container, Generator, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from apps.core.errors import Problem
from apps.core.models import ADDRESS
from apps.mail.connectors.base import Connector, Fetched, Unreadable
from apps.mail.connectors.imap.account import Account
from apps.mail.connectors.imap.gate import ReadOnlyClient
from apps.mail.connectors.imap.session import signed_in
from apps.mail.reading.parse import MAX_MESSAGE_BYTES

BATCH_MESSAGES = 200
BATCH_BYTES = 20_000_000
# For servers that do not flag their folders.
USUAL_NAMES = {
    b"\\Sent": re.compile(r"(INBOX.)?Sent( Items| Messages| Mail)?", re.I),
    b"\\Archive": re.compile(r"(INBOX.)?Archives?", re.I),
}


@dataclass(frozen=True)
class Folder:
    name: str
    is_sent: bool
    uid_validity: int

    def key(self, uid: int) -> str:
        return f"{self.name}:{self.uid_validity}:{uid}"


class ImapConnector(Connector):
    kind = "imap"
    needs_password = True

    @classmethod
    def recognise(cls, target: str) -> str | None:
        if "://" in target:
            return Account.from_url(target).url
        if ADDRESS.fullmatch(target) and "/" not in target and not Path(target).exists():
            return Account.from_address(target.lower()).url
        return None

    @property
    def account(self) -> Account:
        return Account.from_url(self.source.target)

    def default_name(self) -> str:
        return self.own_address() or f"{self.account.user}@{self.account.host}"

    def own_address(self) -> str | None:
        return self.account.user if ADDRESS.fullmatch(self.account.user) else None

    def unavailable(self) -> str | None:
        try:
            return None if self.source.secret() else "It has no password; enter one in the settings."
        except Problem as problem:
            return str(problem)

    def connect(self) -> AbstractContextManager[ReadOnlyClient]:
        return signed_in(self.account, self.source.secret(), self.source.options.get("ca_file"))

    def probe(self) -> None:
        with self.connect() as client:
            client.select_folder("INBOX", readonly=True)

    def fetch(self, since: datetime, known: Container[str]) -> Generator[Fetched | Unreadable, None, None]:
        # SINCE compares days in a zone of the server's choosing.
        first_day = since.date() - timedelta(days=1)
        with self.connect() as client:
            for name, is_sent in wanted_folders(client):
                try:
                    folder = Folder(name, is_sent, client.select_folder(name, readonly=True)[b"UIDVALIDITY"])
                except IMAPClientAbortError:
                    raise
                except IMAPClientError:
                    yield Unreadable(f"The folder {name} cannot be opened; check it in your mail program.")
                    continue
                new = [uid for uid in client.search(["SINCE", first_day]) if folder.key(uid) not in known]
                for batch in batches(client, sorted(new, reverse=True)):
                    yield from fetch_batch(client, folder, batch)


def wanted_folders(client: ReadOnlyClient) -> list[tuple[str, bool]]:
    """(name, whether it is Sent) for the inbox, Sent and the archive."""
    listed = [(flags, str(name)) for flags, _, name in client.list_folders() if b"\\Noselect" not in flags]
    folders = [("INBOX", False)]
    for flag, usual_name in USUAL_NAMES.items():
        names = [name for flags, name in listed if flag in flags]
        names = names or [name for _, name in listed if usual_name.fullmatch(name)]
        folders += [(name, flag == b"\\Sent") for name in names]
    return folders


def batches(client: ReadOnlyClient, uids: list[int]) -> Iterator[list[int]]:
    """Groups of UIDs whose messages fit in memory together."""
    for start in range(0, len(uids), BATCH_MESSAGES):
        group = uids[start : start + BATCH_MESSAGES]
        sizes = client.fetch(group, ["RFC822.SIZE"])
        batch: list[int] = []
        total = 0
        for uid in group:
            size = sizes.get(uid, {}).get(b"RFC822.SIZE") or 0
            if batch and total + size > BATCH_BYTES:
                yield batch
                batch, total = [], 0
            batch.append(uid)
            total += size
        yield batch


def fetch_batch(client: ReadOnlyClient, folder: Folder, uids: list[int]) -> Iterator[Fetched | Unreadable]:
    # An oversized message is always alone in its batch. A byte over the limit tells the parser so.
    body = f"BODY.PEEK[]<0.{MAX_MESSAGE_BYTES + 1}>" if len(uids) == 1 else "BODY.PEEK[]"
    try:
        rows = client.fetch(uids, [body, "FLAGS", "INTERNALDATE"])
    except IMAPClientAbortError:
        raise
    except IMAPClientError:
        # One bad message fails its whole batch, so halve the batch until it stands alone.
        if len(uids) == 1:
            yield Unreadable(f"The server would not send message {uids[0]} of {folder.name}; open it there.")
        else:
            yield from fetch_batch(client, folder, uids[: len(uids) // 2])
            yield from fetch_batch(client, folder, uids[len(uids) // 2 :])
        return
    for uid in uids:
        row = rows.get(uid, {})
        raw = row.get(b"BODY[]", row.get(b"BODY[]<0>"))
        if raw is not None:  # else it was deleted since the search
            yield as_fetched(folder, uid, raw, row)


def as_fetched(folder: Folder, uid: int, raw: bytes, row: dict[bytes, Any]) -> Fetched:
    arrived = row.get(b"INTERNALDATE")
    return Fetched(
        key=folder.key(uid),
        raw=raw,
        where=f"Message {uid} of {folder.name}",
        provider_time=arrived and arrived.astimezone(UTC),
        in_sent_folder=folder.is_sent,
        flags=[flag[1:].decode("latin-1").lower() for flag in row.get(b"FLAGS", ()) if is_system_flag(flag)],
    )


def is_system_flag(flag: bytes | int) -> bool:
    return isinstance(flag, bytes) and flag.startswith(b"\\")
