"""Implements the connector that reads HEY through its `hey` command-line program."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from apps.core.errors import UsageProblem
from apps.core.text import counted
from apps.mail.connectors.base import (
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
from apps.mail.connectors.hey import listings, program
from apps.mail.connectors.hey.entries import as_headers, as_mail
from apps.mail.connectors.hey.program import NOT_FOUND, USAGE, Failed, hey
from apps.mail.connectors.hey.records import Account, Box, Entry, Posting, Screener, Sender

BOX_NAMES = {
    "imbox": "Imbox",
    "feedbox": "The Feed",
    "trailbox": "Paper Trail",
    "asidebox": "Set Aside",
    "laterbox": "Reply Later",
    "bubblebox": "Bubble Up",
}
DEFAULT_BOXES = ("imbox", "feedbox", "trailbox", "asidebox", "laterbox")
KEPT_BY_THE_READER = ("asidebox", "laterbox")
MAX_FAILURES_IN_A_ROW = 3


def box_kind(typed: str) -> str:
    def squeezed(name: str) -> str:
        return re.sub(r"^the|[\W_]", "", name.strip().lower())

    for kind, name in BOX_NAMES.items():
        if squeezed(typed) in (kind, squeezed(name)):
            return kind
    raise UsageProblem(f"HEY has no box {typed!r}; its boxes are {', '.join(BOX_NAMES.values())}.")


class HeyConnector(Connector):
    kind = "hey"
    settings = ("folders", "accounts")

    @classmethod
    def recognise(cls, target: str) -> str | None:
        return "hey" if re.fullmatch(r"hey|[^\s/@]+@hey\.com", target, re.I) else None

    def default_name(self) -> str:
        return "HEY"

    def validate(self) -> None:
        super().validate()
        self.picked_boxes()

    def unavailable(self) -> str | None:
        if not shutil.which(program.PROGRAM):
            return program.NOT_INSTALLED
        try:
            program.ensure_ready()
        except SourceError as error:
            return str(error)
        return None

    def picked_boxes(self) -> list[str]:
        return list(dict.fromkeys(map(box_kind, self.source.options.get("folders", []))))

    def boxes(self, account: str) -> list[str]:
        if picked := self.picked_boxes():
            return picked
        present = {box.kind for box in Box.each(hey("box", "list", "--account", account).get("data"))}
        return [kind for kind in DEFAULT_BOXES if kind in present or kind == "imbox"]

    def accounts(self) -> tuple[list[Account], list[str]]:
        """Returns all accounts, and the ids to read.

        An id is always given, or a default saved in `hey` hides mail.
        """
        accounts = [a for a in Account.each(hey("account", "list").get("data")) if a.id != "all"]
        self.own_addresses = {account.email.lower() for account in accounts if account.email}
        ids = []
        for typed in self.source.options.get("accounts", []):
            named = [a.id for a in accounts if typed.lower() in (a.id, a.name.lower(), a.email.lower())]
            if not named:
                known = ", ".join(account.email or account.name for account in accounts)
                raise SourceError(f"HEY has no account {typed}; pick from {known}.")
            ids += named
        return accounts, list(dict.fromkeys(ids)) or ["all"]

    def learn_aliases(self, account: str) -> Iterator[Unreadable]:
        """Adds the addresses that the reader sends as, since a reply from one of those is theirs too."""
        try:
            senders = Sender.each(hey("account", "senders", "--account", account).get("data"))
        except Failed as failure:
            if failure.status not in (USAGE, None):  # An older release rejects the command, or prints help.
                yield Unreadable(f"The addresses that you send as could not be listed: {failure}")
        else:
            self.own_addresses |= {sender.email.lower() for sender in senders if sender.email}

    def probe(self) -> str:
        account = self.accounts()[1][0]
        boxes = self.boxes(account)
        next(listings.pages("box", "view", boxes[0], "--account", account))
        return f"reading {', '.join(BOX_NAMES[kind] for kind in boxes)}"

    def choices(self) -> dict[str, bool]:
        accounts, ids = self.accounts()
        boxes = self.boxes(ids[0])
        return {
            **{f"box {name}": kind in boxes for kind, name in BOX_NAMES.items()},
            **{f"account {a.email or a.name}": a.id in ids or ids == ["all"] for a in accounts},
        }

    def fetch(self, since: datetime, known: Known) -> Items:
        # This holds when each thread was last active as we read it. Only new mail advances that.
        is_covered = self.cursor.get("since", float("inf")) <= since.timestamp()
        read_at = {
            t: at for t, at in self.cursor.get("topics", {}).items() if is_covered and at >= since.timestamp()
        }
        self.cursor = {"since": since.timestamp(), "topics": read_at}
        followed = defaultdict(list)
        for key in known.followed:
            followed[key.partition(":")[0]].append(key)
        met, failures = set(), 0
        accounts = self.accounts()[1]
        for account in accounts:
            yield from self.learn_aliases(account)
        for listed in self.threads(accounts, known.history_from or since):
            if isinstance(listed, Unreadable):
                yield listed
                continue
            posting, box, account = listed
            if posting.is_before(since):
                yield FetchedHeaders(
                    as_headers(posting, self.own_addresses, is_sent=not box), in_sent_folder=not box
                )
                continue
            if (topic := str(posting.topic)) in met:
                continue
            met.add(topic)
            copy = thread_copy(posting, box)
            yield from (replace(copy, key=key) for key in followed[topic])
            if posting.active_at and read_at.get(topic) == posting.active_at.timestamp():
                continue
            try:
                read = hey("thread", "read", topic, "--allow-partial", "--account", account)
                entries = [entry for entry in Entry.each(read.get("data")) if entry.is_mail]
            except Failed as failure:
                if failure.status == NOT_FOUND:  # It was trashed since the listing.
                    continue
                if (failures := failures + 1) >= MAX_FAILURES_IN_A_ROW:
                    raise
                yield Unreadable(f"Thread {topic} could not be read: {failure}")
                continue
            failures = 0
            yield from messages_of(entries, posting, copy, since)
            if posting.active_at and all(entry.body_state != "failed" for entry in entries):
                read_at[topic] = posting.active_at.timestamp()
        yield from screener_notices(accounts)

    def threads(
        self, accounts: list[str], since: datetime
    ) -> Iterator[tuple[Posting, str, str] | Unreadable]:
        """Yields (posting, box, account) for each active thread. A listing that fails costs no other."""
        for account in accounts:
            bundles = []
            for box in self.boxes(account):
                for row in with_errors_as_unreadable(
                    listings.box_threads(box, account, since), BOX_NAMES[box]
                ):
                    if isinstance(row, Posting) and row.kind == "bundle":
                        bundles.append((row, box))
                    else:
                        yield with_box(row, box, account)
            # Bundles come after the boxes, since a contact's threads may lie in any of them.
            for bundle, box in bundles:
                rows = with_errors_as_unreadable(
                    listings.bundled_threads(bundle, account, since), f"A bundle in {BOX_NAMES[box]}"
                )
                yield from (with_box(row, box, account) for row in rows)
            yield from (
                with_box(row, "", account)
                for row in with_errors_as_unreadable(listings.sent_threads(account, since), "Sent")
            )


def screener_notices(accounts: list[str]) -> Iterator[Notice]:
    try:
        waiting = sum(map(waiting_in_screener, accounts))
    except Failed:
        yield Notice("Mail that waits in the Screener is not read, and could not be counted.")
        return
    if waiting:
        yield Notice(
            f"The Screener holds mail from {counted(waiting, 'new sender')}, "
            "which is not read until you let them in."
        )


def waiting_in_screener(account: str) -> int:
    printed = program.output_of(("screener", "list", "--count", "--account", account)).strip()
    if printed.isdecimal():
        return int(printed)
    # Older releases wrap the number in an envelope.
    return Screener.each([program.json_object(printed).get("data")])[0].pending_count


def with_errors_as_unreadable(rows: Iterator[Posting], name: str) -> Iterator[Posting | Unreadable]:
    try:
        yield from rows
    except Failed as failure:
        yield Unreadable(f"{name} could not be listed in full: {failure}")


def with_box(row: Posting | Unreadable, box: str, account: str) -> tuple[Posting, str, str] | Unreadable:
    if isinstance(row, Posting) and not row.topic:
        return Unreadable(f"HEY's row {row.id} names no thread; upgrade `hey`.")
    return (row, box, account) if isinstance(row, Posting) else row


def thread_copy(posting: Posting, box: str) -> Listed:
    """Returns what the copies of a thread's entries share."""
    return Listed(
        key="",
        flags=["seen"] * posting.seen + ["flagged"] * (box in KEPT_BY_THE_READER),
        remote_thread=str(posting.topic),
        link=f"https://app.hey.com/topics/{posting.topic}",
        shelf=box,
    )


def messages_of(entries: list[Entry], posting: Posting, copy: Listed, since: datetime) -> Iterator[Fetched]:
    for position, entry in enumerate(entries):
        if not entry.created_at or entry.created_at >= since:
            raw, omissions = as_mail(entry, entries[:position], posting)
            entry_copy = replace(copy, key=f"{posting.topic}:{entry.id}")
            yield Fetched(entry_copy, raw, posting.active_at, second_hand=True, omissions=omissions)
