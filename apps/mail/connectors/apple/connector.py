"""Implements the connector that reads Apple Mail through `apple-mail-mcp`."""

import json
import re
import shlex
from contextlib import suppress
from datetime import datetime

from django.utils import timezone

from apps.core.errors import Problem
from apps.harness.mcp import McpClient, ToolFailed
from apps.mail.connectors.apple import index, server
from apps.mail.connectors.apple.account_sync import AccountSync
from apps.mail.connectors.apple.mailboxes import mailboxes_of, newest
from apps.mail.connectors.base import Connector, Dialogue, Items, Known, Notice, SourceError, Unreadable
from apps.mail.connectors.imap import ImapConnector
from apps.mail.models import Source

Account = dict[str, str]  # It has the keys `name` and `id`.


class AppleMailConnector(Connector):
    kind = "apple-mail"
    settings = ("accounts", "skipped_accounts")

    @classmethod
    def recognise(cls, target: str) -> str | None:
        return "apple-mail" if re.fullmatch(r"apple[ _-]?mail", target, re.I) else None

    def default_name(self) -> str:
        return "Apple Mail"

    def unavailable(self) -> str | None:
        return server.unavailable()

    def set_up(self, reader: Dialogue) -> None:
        """Offers to skip the accounts that are connected over IMAP already.

        A source that is not ready yet is added all the same, and `check` makes the offer later.
        """
        if self.source.options.get("accounts") or self.unavailable():
            return
        twins = {}
        with suppress(Problem), server.running() as client:
            twins = connected_directly(client, self.chosen(accounts_in(client))[0])
        for name, source in twins.items():
            if reader.agrees(f"Apple Mail's account {name} is connected already, as {source}. Skip it?"):
                self.source.options.setdefault("skipped_accounts", []).append(name)

    def chosen(self, accounts: list[Account]) -> tuple[list[Account], list[str]]:
        """Returns the accounts to read, and a sentence for each picked one that Mail does not have."""
        picked = self.source.options.get("accounts", [])
        names = [account["name"] for account in accounts]
        wanted = {name.casefold() for name in picked or names}
        wanted -= {name.casefold() for name in self.source.options.get("skipped_accounts", [])}
        faults = [
            f"Apple Mail has no account {name}; pick from {', '.join(names)}."
            for name in picked
            if name.casefold() not in map(str.casefold, names)
        ]
        return [account for account in accounts if account["name"].casefold() in wanted], faults

    def probe(self) -> str:
        with server.running() as client:
            accounts, faults = self.chosen(accounts_in(client))
            if faults:
                raise SourceError(faults[0])
            if not json.loads(client.read(server.INDEX_STATUS)).get("email_count"):
                raise SourceError(server.NO_INDEX)
            offers = [
                f" {name} is connected already, as {source}; to skip it, run `nexo-mail source edit "
                f"{self.source.name_as_typed} --skip-account {shlex.quote(name)}`."
                for name, source in connected_directly(client, accounts).items()
            ]
        return f"reading {', '.join(account['name'] for account in accounts) or 'no account'}." + "".join(
            offers
        )

    def choices(self) -> dict[str, bool]:
        with server.running() as client:
            accounts = accounts_in(client)
        return {f"account {account['name']}": account in self.chosen(accounts)[0] for account in accounts}

    def fetch(self, since: datetime, known: Known) -> Items:
        started = timezone.now()
        with server.running() as client:
            accounts, faults = self.chosen(accounts_in(client))
            if not index.wait_until_updated(client, started):
                yield Notice(index.STALE)
            yield from map(Unreadable, faults)
            for account in accounts:
                try:
                    yield from AccountSync(client, account, known, self.cursor).items(since)
                except SourceError as error:
                    yield Unreadable(str(error))
                except ToolFailed:
                    yield Unreadable(
                        f"The mailboxes of {account['name']} cannot be listed; check it in Mail."
                    )


def accounts_in(client: McpClient) -> list[Account]:
    if accounts := client.call("list_accounts")["result"]:
        return list(accounts)
    raise SourceError("Apple Mail has no accounts; add one in Mail.")


def connected_directly(client: McpClient, accounts: list[Account]) -> dict[str, Source]:
    """Returns the IMAP sources that already read these accounts, by account name.

    The server gives no addresses, but an account's Sent mail shows them.
    """
    sources = Source.objects.filter(kind=ImapConnector.kind, enabled=True)
    by_address = {address: source for source in sources for address in ImapConnector(source).own_addresses}
    twins = {}
    for name in (account["name"] for account in accounts if by_address):
        addresses = [name.lower()]
        with suppress(ToolFailed):
            for mailbox in (
                mailbox for mailbox, role in mailboxes_of(client, name).items() if role == "sent"
            ):
                addresses += [row.sender_email for row in newest(client, name, mailbox, limit=1)]
        if source := next(filter(None, map(by_address.get, addresses)), None):
            twins[name] = source
    return twins
