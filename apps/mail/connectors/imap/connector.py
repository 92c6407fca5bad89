"""Implements the connector that reads mail from an IMAP server."""

import re
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from apps.core.addresses import ADDRESS
from apps.core.errors import Problem, UsageProblem
from apps.mail.connectors.base import (
    Connector,
    Dialogue,
    Gone,
    Items,
    Known,
    Notice,
    SignInRefused,
    SourceError,
    Unreadable,
)
from apps.mail.connectors.imap import microsoft
from apps.mail.connectors.imap.account import Account
from apps.mail.connectors.imap.connection import Connection, stop_if_refused_throughout
from apps.mail.connectors.imap.folder_sync import FolderSync, folder_of
from apps.mail.connectors.imap.folders import Folder, choose, list_folders
from apps.mail.connectors.imap.providers import ICLOUD, OUTLOOK
from apps.mail.connectors.imap.read_only import ReadOnlyClient
from apps.mail.connectors.imap.session import Token, signed_in, tls_context
from apps.mail.models import Source

NO_ALL_MAIL = (
    "Archived mail is not read, as All Mail is hidden from IMAP; show it in Gmail's Settings, Labels."
)


def typed_address(target: str) -> str | None:
    """Returns the address in what a person typed or pasted, unless that is a path."""
    text = re.sub(r"\s*@\s*", "@", target.strip().lower()).removeprefix("mailto:")
    text = named[1].strip() if (named := re.fullmatch(r"[^<>]*<([^<>]*)>", text)) else text
    return text if ADDRESS.fullmatch(text) and "/" not in text and not Path(target).exists() else None


class ImapConnector(Connector):
    kind = "imap"
    settings = ("folders", "ca_file", "accept_any_certificate", "client_id", "tenant", "sign_in")

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.account = Account.from_url(source.target)
        self.own_addresses = {self.account.user.lower()} if ADDRESS.fullmatch(self.account.user) else set()
        self.uses_oauth = self.account.provider == OUTLOOK or "client_id" in source.options

    @classmethod
    def recognise(cls, target: str) -> str | None:
        if "://" in target:
            return Account.from_url(target).url
        return Account.from_address(address).url if (address := typed_address(target)) else None

    def default_name(self) -> str:
        return next(iter(self.own_addresses), f"{self.account.user}@{self.account.host}")

    def validate(self) -> None:
        super().validate()
        if self.source.options.get("accept_any_certificate") and not self.account.is_loopback:
            raise UsageProblem(
                "Any certificate can be accepted only from this machine; give a CA file instead."
            )
        self.tls_context()
        if self.uses_oauth:
            microsoft.validate(self.source.options)

    def set_up(self, reader: Dialogue) -> None:
        if self.uses_oauth:
            if "client_id" not in self.source.options:
                self.source.options["client_id"] = reader.ask("Your Microsoft app's client id: ").strip()
            self.validate()
            microsoft.sign_in(self.source, reader)
        elif not self.source.secret_variable:
            provider = self.account.provider
            kind = "App password" if provider and provider.app_passwords else "Password"
            if not (password := reader.ask(f"{kind} for {self.source}: ", secret=True)).strip():
                raise UsageProblem(
                    "No password was given; type one, or name its variable with --password-env."
                )
            self.source.set_secret(password)

    def unavailable(self) -> str | None:
        try:
            secret = self.source.secret()
        except Problem as problem:
            return str(problem)
        # It holds nothing, or a password in place of tokens.
        if self.uses_oauth and not secret.startswith("{"):
            return f"It is not signed in to Microsoft; {microsoft.sign_in_advice(self.source)}."
        return None if secret else "It has no password; enter one in the settings."

    def tls_context(self) -> ssl.SSLContext:
        options = self.source.options
        accepts_any = bool(options.get("accept_any_certificate")) and self.account.is_loopback
        return tls_context(options.get("ca_file"), accepts_any=accepts_any)

    @contextmanager
    def connect(self) -> Iterator[ReadOnlyClient]:
        secret = Token(microsoft.access_token(self.source)) if self.uses_oauth else self.source.secret()
        context = self.tls_context()
        account = replace(self.account, user=self.cursor.get("user", self.account.user))
        with ExitStack() as stack:
            try:
                client = stack.enter_context(signed_in(account, secret, context))
            except SignInRefused:
                if account.provider != ICLOUD or "@" not in account.user:
                    raise
                # Some iCloud accounts take only the part before the @.
                account = replace(account, user=account.user.partition("@")[0])
                client = stack.enter_context(signed_in(account, secret, context))
                self.cursor["user"] = account.user
            yield client

    def chosen(self, connection: Connection, folders: list[Folder]) -> tuple[list[Folder], list[str]]:
        return choose(folders, self.source.options.get("folders", []), is_gmail=connection.is_gmail)

    def probe(self) -> str:
        with Connection(self.connect) as connection:
            folders, missing = self.chosen(connection, list_folders(connection))
            if missing:
                raise SourceError(self.no_such_folder(missing[0]))
            connection.open(folders[0].name)
        return f"{self.source.target}, reading {', '.join(folder.name for folder in folders)}"

    def choices(self) -> dict[str, bool]:
        with Connection(self.connect) as connection:
            folders = list_folders(connection)
            chosen = self.chosen(connection, folders)[0]
        return {f"folder {folder.name}": folder in chosen for folder in folders}

    def fetch(self, since: datetime, known: Known) -> Items:
        with Connection(self.connect) as connection:
            folders, missing = self.chosen(connection, list_folders(connection))
            has_all_mail = any(folder.role == "all" for folder in folders)
            if connection.is_gmail and not has_all_mail and "folders" not in self.source.options:
                yield Notice(NO_ALL_MAIL)
            yield from (Unreadable(self.no_such_folder(name)) for name in missing)
            covered = {*missing, *(folder.name for folder in folders)}
            if not missing:
                yield Gone([key for key in known.followed if folder_of(key) not in covered])
            if "folders" not in self.cursor:
                # The newest mail is judged during a first sync, and what was answered must not look open.
                folders.sort(key=lambda folder: folder.role != "sent")
            for folder in folders:
                try:
                    connection.open(folder.name)
                except IMAPClientAbortError:
                    raise
                except IMAPClientError as error:
                    stop_if_refused_throughout(error)
                    yield Unreadable(f"The folder {folder.name} cannot be opened; check it, or pick others.")
                    continue
                reached = self.cursor.setdefault("folders", {})
                yield from FolderSync(connection, folder, known, self.account.user, reached).items(since)

    def no_such_folder(self, name: str) -> str:
        return f"There is no folder {name}; `nexo-mail source show {self.source.name_as_typed}` lists them."
