"""Syncs one account of Apple Mail."""

import re
from datetime import datetime
from typing import Any
from urllib.parse import quote

from django.utils import timezone

from apps.harness.mcp import McpClient, ToolFailed
from apps.mail.connectors.apple.mailboxes import (
    CAP,
    Listing,
    Row,
    listing,
    mailboxes_of,
    moment,
    newest,
    search,
)
from apps.mail.connectors.base import (
    Fetched,
    FetchedHeaders,
    Gone,
    Items,
    Known,
    Listed,
    SourceError,
    Unreadable,
)
from apps.mail.connectors.compose import compose

MAX_FAILURES_IN_A_ROW = 10


class AccountSync:
    def __init__(
        self, client: McpClient, account: dict[str, str], known: Known, cursor: dict[str, Any]
    ) -> None:
        self.client, self.name, self.known, self.cursor = client, account["name"], known, cursor
        self.prefix = f"{account['id']}:"
        self.met: set[int] = set()
        # A rebuild gives an open request from before the window another id, and keeps its fingerprint.
        self.sought: set[str] = set()
        self.drafts: set[int] = set()
        self.failures = self.failures_in_a_row = 0

    def items(self, since: datetime) -> Items:
        present, inbox_reaches, inbox_rows = set(), None, 0
        self.sought = {
            key.rpartition(":")[2] for key, copy in self.known.followed.items() if copy.received_at < since
        }
        for mailbox, role in mailboxes_of(self.client, self.name).items():
            # Earlier runs stored this span without a gap, so the cap matters only if it opens one.
            first, last = map(moment, self.cursor.get(self.prefix + mailbox, (None, None)))
            missing_since = last if first and last and first <= since <= last else since
            started, failures = timezone.now(), self.failures
            try:
                if role == "drafts":  # Gmail's All Mail holds them too, and nothing there tells them apart.
                    self.drafts |= {row.id for row in newest(self.client, self.name, mailbox)}
                    continue
                found = listing(self.client, self.name, mailbox, missing_since)
            except ToolFailed as error:
                # An unused mailbox is not in Mail's index.
                if role == "inbox" or "not found" not in str(error):
                    self.failures += 1
                    yield Unreadable(
                        f"The mailbox {mailbox} of {self.name} cannot be listed; check it in Mail."
                    )
                continue
            present |= {self.key(row) for row in [*found.rows, *found.searched]}
            if role == "inbox":
                inbox_reaches = max(inbox_reaches or found.reaches, found.reaches)
                inbox_rows += len(found.rows)
            yield from self.take(found, role, since)
            yield from self.history(found, mailbox, role, since)
            if found.reaches >= missing_since and not found.searched:
                yield Unreadable(
                    f"Apple Mail lists only the newest {CAP} messages in {mailbox} of {self.name}, "
                    f"so some up to {found.reaches:%d %b} are missing; "
                    "run `apple-mail-mcp index`, or if it is a Gmail account, add it directly.",
                    is_final=True,
                )
            if failures == self.failures:
                is_whole = found.reaches < missing_since or found.searched
                latest = max((row.received_at for row in found.rows if row.received_at), default=since)
                covered = since if is_whole else found.reaches, min(latest, started)
                self.cursor[self.prefix + mailbox] = [edge.isoformat() for edge in covered]
        if inbox_reaches and not self.failures:
            gone = [
                key
                for key, copy in self.known.followed.items()
                if key.startswith(self.prefix)
                and key not in present
                and copy.received_at > inbox_reaches
                and "archived" not in copy.flags
            ]
            yield Gone(gone, "" if inbox_rows else f"The inbox of {self.name} is suddenly empty")

    def key(self, row: Row) -> str:
        return f"{self.prefix}{row.id}:{row.fingerprint}"

    def take(self, found: Listing, role: str, since: datetime) -> Items:
        with_state = {row.id for row in found.rows}
        for row in [*found.rows, *found.searched]:
            if row.id in self.met or row.id in self.drafts:  # Gmail's All Mail repeats the inbox.
                continue
            self.met.add(row.id)
            archived = ["archived"] * (role in ("archive", "all"))
            if self.key(row) in self.known.keys:
                yield from [Listed(self.key(row), row.flags + archived)] * (row.id in with_state)
            elif not row.received_at or row.received_at >= since or row.fingerprint in self.sought:
                yield from self.fetch(row, archived, in_sent_folder=role == "sent")

    def history(self, found: Listing, mailbox: str, role: str, since: datetime) -> Items:
        """Yields the headers of the mailbox's messages from before the window.

        A listing has no recipients, so history knows the reader's replies by their subjects.
        """
        if not (start := self.known.history_from):
            return
        older = search(self.client, self.name, mailbox, start) if found.reaches > start else []
        for row in {row.id: row for row in [*older, *found.rows] if row.id not in self.drafts}.values():
            if row.received_at and start <= row.received_at < since and self.key(row) not in self.known.keys:
                raw = compose({"From": row.sender, "Subject": row.subject}, row.received_at, "")
                yield FetchedHeaders(raw, in_sent_folder=role == "sent")

    def fetch(self, row: Row, archived: list[str], *, in_sent_folder: bool) -> Items:
        try:
            # No mailbox is given: a hint that misses the name on disk drops it to slow scripting.
            email = self.client.call("get_email", message_id=row.id, account=self.name)
        except ToolFailed as error:
            if "deleted or moved" in str(error):
                return
            self.failures += 1
            self.failures_in_a_row += 1
            advice = "run `apple-mail-mcp index`"
            if self.failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
                raise SourceError(
                    f"Apple Mail would not give the messages of {self.name}; {advice}."
                ) from None
            yield Unreadable(f"Apple Mail would not give message {row.id} of {self.name}; {advice}.")
            return
        self.failures_in_a_row = 0
        message_id = re.sub(r"[<>\s]", "", email.get("message_id") or "")
        copy = Listed(
            self.key(row),
            Row.of(email).flags + archived,
            in_sent_folder,
            link=f"message://%3C{quote(message_id, safe='@', errors='replace')}%3E" if message_id else "",
        )
        received_at = row.received_at or moment(email.get("date_received"))
        headers = {
            "Received": f"by Mail; {received_at:%d %b %Y %H:%M:%S %z}" if received_at else "",
            "Message-ID": f"<{message_id}>" if message_id else "",
            "From": email.get("sender") or row.sender_email,
            "Reply-To": email.get("reply_to") or "",
            "Subject": email.get("subject") or "",
        }
        raw = compose(headers, moment(email.get("date_sent")) or received_at, email.get("content") or "")
        yield Fetched(copy, raw, received_at, second_hand=True)
