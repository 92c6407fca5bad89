"""Lists Apple Mail's mailboxes and their messages, working around a silent limit of 200 rows a listing."""

import string
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parseaddr
from typing import Any

from apps.harness.mcp import McpClient, ToolFailed
from apps.mail.connectors.folder_names import role_by_name
from apps.mail.connectors.watchdog import note_progress
from apps.mail.identity import hashed
from apps.mail.reading.subjects import bare_subject

CAP = 200
MAX_SEARCH_PAGES = 250
# An empty query finds nothing, and every message has a sender's address.
ANY_MESSAGE = " OR ".join(f"{character}*" for character in string.ascii_lowercase + string.digits)
ALWAYS = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Row:
    id: int
    fingerprint: str  # Mail gives an id to another message after it rebuilds a mailbox.
    sender_email: str
    received_at: datetime | None
    flags: list[str]
    sender: str
    subject: str

    @classmethod
    def of(cls, row: dict[str, Any]) -> "Row":
        address = parseaddr(row.get("sender") or "")[1].lower()
        return cls(
            id=int(row["id"]),
            fingerprint=hashed(f"{address} {bare_subject(row.get('subject') or '')}")[:12],
            sender_email=address,
            received_at=moment(row.get("date_received")),
            flags=["seen"] * bool(row.get("read")) + ["flagged"] * bool(row.get("flagged")),
            sender=row.get("sender") or "",
            subject=row.get("subject") or "",
        )


@dataclass
class Listing:
    rows: list[Row]  # These come with their read state.
    reaches: datetime  # `rows` has every message after this.
    searched: list[Row]  # These are older, and lack their read state.


def moment(text: str | None) -> datetime | None:
    try:
        parsed = datetime.fromisoformat(text or "")
    except ValueError:  # The server passes on a date that it could not parse.
        return None
    return parsed.replace(tzinfo=parsed.tzinfo or UTC)


def mailboxes_of(client: McpClient, account: str) -> dict[str, str]:
    """Returns the roles by name: the inbox first, and Drafts before those that may hold drafts."""
    names = [mailbox["name"] for mailbox in client.call("list_mailboxes", account=account)["result"]]
    roles = {name: role for name in names if (role := role_by_name(name))}
    inboxes = {name: role for name, role in roles.items() if role == "inbox"} or {"INBOX": "inbox"}
    return inboxes | {
        name: role
        for wanted in ("drafts", "sent", "archive", "all")
        for name, role in roles.items()
        if role == wanted
    }


def newest(client: McpClient, account: str, mailbox: str, filter: str = "all", limit: int = CAP) -> list[Row]:
    listed = client.call("get_emails", account=account, mailbox=mailbox, filter=filter, limit=limit)
    note_progress()
    return [Row.of(row) for row in listed["result"]]


def listing(client: McpClient, account: str, mailbox: str, missing_since: datetime) -> Listing:
    rows = newest(client, account, mailbox)
    if len(rows) < CAP:
        return Listing(rows, ALWAYS, [])
    last = rows[-1]
    reaches = last.received_at or datetime.now(UTC)
    if reaches < missing_since:
        return Listing(rows, reaches, [])
    rows += newest(client, account, mailbox, "unread") + newest(client, account, mailbox, "flagged")
    found = search(client, account, mailbox, missing_since)
    # The index may be stale, or keep this mailbox under another name, as it does Gmail's.
    is_indexed = any(row.id == last.id for row in found)
    return Listing(rows, reaches, found if is_indexed else [])


def search(client: McpClient, account: str, mailbox: str, since: datetime) -> list[Row]:
    """Returns the mailbox's rows since a time from the search index, or none unless it got them all."""
    query = {"query": ANY_MESSAGE, "account": account, "mailbox": mailbox, "limit": CAP}
    after = (since.date() - timedelta(days=1)).isoformat()
    rows: list[Row] = []
    for page in range(MAX_SEARCH_PAGES):
        try:
            found = client.call("search", **query, after=after, offset=page * CAP)["result"]
        except ToolFailed:  # There is no index.
            break
        # An empty result comes wrapped, with a hint.
        found = found["result"] if isinstance(found, dict) else found
        rows += map(Row.of, found)
        note_progress()
        if len(found) < CAP:
            return rows
    return []
