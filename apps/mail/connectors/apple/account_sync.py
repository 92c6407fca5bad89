"""Reads one account of Apple Mail."""

import re
import time
from datetime import datetime
from typing import Any
from urllib.parse import quote

from django.utils import timezone

from apps.harness.mcp import Gate, ToolFailed
from apps.mail.connectors.apple.mailboxes import CAP, Listing, Row, listing, mailboxes_of, moment, search
from apps.mail.connectors.base import Fetched, Headed, Items, Known, Listed, SourceError, Unreadable
from apps.mail.connectors.compose import compose

MAX_FAILURES_IN_A_ROW = 10
# The server brings its index up to date in the background as it starts.
INDEX_WAITS = (1, 2, 4)


class AccountSync:
    def __init__(self, gate: Gate, account: dict[str, str], known: Known, cursor: dict[str, Any]) -> None:
        self.gate, self.name, self.known, self.cursor = gate, account["name"], known, cursor
        self.prefix = f"{account['id']}:"
        self.met: set[int] = set()
        self.waits = list(INDEX_WAITS)
        self.failures = self.failures_in_a_row = 0

    def items(self, since: datetime) -> Items:
        present, inbox_reaches = set(), None
        for mailbox, role in mailboxes_of(self.gate, self.name).items():
            # What earlier runs stored without a gap, so that the cap matters only if it opens one.
            first, last = map(moment, self.cursor.get(self.prefix + mailbox, (None, None)))
            missing_since = last if first and last and first <= since <= last else since
            started, failures = timezone.now(), self.failures
            try:
                found = listing(self.gate, self.name, mailbox, missing_since)
            except ToolFailed as error:
                if role == "inbox" or "not found" not in str(
                    error
                ):  # an unused mailbox is not in Mail's index
                    self.failures += 1
                    yield Unreadable(
                        f"The mailbox {mailbox} of {self.name} cannot be listed; check it in Mail."
                    )
                continue
            present |= {self.key(row) for row in [*found.rows, *found.searched]}
            if role == "inbox":
                inbox_reaches = max(inbox_reaches or found.reaches, found.reaches)
            yield from self.take(found, role, since)
            yield from self.history(found, mailbox, role, since)
            if found.reaches >= missing_since and not found.searched:
                yield Unreadable(
                    f"Apple Mail lists only the newest {CAP} messages in {mailbox} of {self.name}, "
                    f"so some up to {found.reaches:%d %b} are missing; "
                    "run `apple-mail-mcp index`, or if it is a Gmail account, add it directly."
                )
            if failures == self.failures:
                is_whole = found.reaches < missing_since or found.searched
                newest = max((row.received_at for row in found.rows if row.received_at), default=since)
                covered = since if is_whole else found.reaches, min(newest, started)
                self.cursor[self.prefix + mailbox] = [edge.isoformat() for edge in covered]
        if inbox_reaches and not self.failures:
            yield from (
                self.known.gone(key)
                for key, copy in self.known.followed.items()
                if key.startswith(self.prefix)
                and key not in present
                and copy.received_at > inbox_reaches
                and "archived" not in copy.flags
            )

    def key(self, row: Row) -> str:
        return f"{self.prefix}{row.id}:{row.fingerprint}"

    def take(self, found: Listing, role: str, since: datetime) -> Items:
        with_state = {row.id for row in found.rows}
        for row in [*found.rows, *found.searched]:
            if row.id in self.met:  # Gmail's All Mail repeats the inbox
                continue
            self.met.add(row.id)
            archived = ["archived"] * (role in ("archive", "all"))
            if self.key(row) in self.known.keys:
                yield from [Listed(self.key(row), row.flags + archived)] * (row.id in with_state)
            elif not row.received_at or row.received_at >= since:
                yield from self.fetch(row, archived, in_sent_folder=role == "sent")

    def history(self, found: Listing, mailbox: str, role: str, since: datetime) -> Items:
        """A listing has no recipients, so history knows the reader's replies by their subjects."""
        if not (start := self.known.history_from):
            return
        older = search(self.gate, self.name, mailbox, start) if found.reaches > start else []
        for row in {row.id: row for row in [*older, *found.rows]}.values():
            if row.received_at and start <= row.received_at < since and self.key(row) not in self.known.keys:
                raw = compose({"From": row.sender, "Subject": row.subject}, row.received_at, "")
                yield Headed(raw, in_sent_folder=role == "sent")

    def fetch(self, row: Row, archived: list[str], *, in_sent_folder: bool) -> Items:
        try:
            email = self.get_email(row)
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

    def get_email(self, row: Row) -> dict[str, Any]:
        while True:
            try:
                # With no mailbox: a hint that misses the name on disk drops it to slow scripting.
                return dict(self.gate.call("get_email", message_id=row.id, account=self.name))
            except ToolFailed as error:
                if "not found" not in str(error) or not self.waits:
                    raise
                time.sleep(self.waits.pop(0))
