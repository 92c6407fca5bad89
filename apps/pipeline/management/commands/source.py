"""Implements `nexo-mail source`, which adds, lists, changes, signs in to and removes inboxes."""

import getpass
import sys
from argparse import BooleanOptionalAction
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand, save_valid
from apps.core.errors import Problem, UsageProblem
from apps.mail import sources
from apps.mail.connectors import connector_for, recognise
from apps.mail.connectors.base import Connector
from apps.mail.connectors.imap.account import Account
from apps.mail.connectors.imap.connector import typed_address
from apps.mail.connectors.imap.providers import PROVIDERS
from apps.mail.models import Source
from apps.pipeline.removal import Removal


class Command(NexoCommand):
    help = "Add, list, change or remove inboxes."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="Add an inbox.")
        add.add_argument(
            "target",
            metavar="TARGET",
            help="an email address, imaps://user@host:port, hey, apple-mail or a path",
        )
        add.add_argument("--name")
        add.add_argument(
            "--provider", type=str.lower, choices=PROVIDERS, help="for an address at your own domain"
        )
        add.add_argument(
            "--password-env", default="", metavar="VAR", help="read the password from it each run"
        )
        add_settings(add)
        actions.add_parser("list", help="List the inboxes.")
        for action, help in {
            "show": "List an inbox's folders or accounts, and which are read.",
            "edit": "Change what an inbox reads. An empty value restores the default.",
            "login": "Enter a new password, or sign in to Microsoft again.",
            "remove": "Forget an inbox and its stored mail.",
        }.items():
            actions.add_parser(action, help=help, description=help).add_argument("name", metavar="NAME")
        add_settings(actions.choices["edit"])
        add_sign_in(actions.choices["login"])
        actions.choices["remove"].add_argument(
            "--erase", action="store_true", help="also erase the past briefings and answers that may quote it"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] == "add":
            self.add(options)
        elif options["action"] != "list":
            getattr(self, options["action"])(find(options["name"]), options)
        elif listed := Source.objects.all():
            self.say_table(
                [
                    [s.name, s.kind, s.target, "" if s.enabled else "disabled", s.worker and f"on {s.worker}"]
                    for s in listed
                ]
            )
        else:
            self.warn("There are no sources; `nexo-mail source add` adds one.")

    def add(self, options: dict[str, Any]) -> None:
        kind, target = recognise(at_provider(options["target"], options["provider"]))
        source = Source(kind=kind, target=target, secret_variable=options["password_env"])
        source.worker = (options["worker"] or "").strip()
        source.name = (options["name"] or "").strip() or sources.free_name(source)
        if not options["name"] and (
            twin := Source.objects.filter(target=target, worker__iexact=source.worker).first()
        ):
            raise UsageProblem(f"That is the source {twin} already; change it in the settings, or remove it.")
        # A taken name fails here, before the reader signs in for nothing.
        if Source.objects.filter(name=source.name).exists():
            save_valid(source)
        sources.change_settings(source, settings_in(options))
        self.settle_certificate(source, options)
        connector = connector_for(source)
        # The other kinds are set up by asking their own machine.
        if not source.is_elsewhere or kind == "imap":
            connector.set_up(self)
        save(connector)
        self.say(f"Added {source}. `nexo-mail check` tries it.")

    def settle_certificate(self, source: Source, options: dict[str, Any]) -> None:
        """Accepts any certificate, with a warning, from a loopback imap:// server that has no CA file.

        A local bridge makes its own certificate, and scripts add one without saying how to trust it.
        """
        if source.kind != "imap" or options["accept_any_certificate"] is not None:
            return
        account = Account.from_url(source.target)
        is_unchecked = account.scheme == "imap" and account.is_loopback and "ca_file" not in source.options
        sources.change_settings(source, {"accept_any_certificate": is_unchecked})
        if is_unchecked:
            self.warn(
                f"Warning: any certificate from {account.server} will be accepted, so another program on "
                f"this machine could pose as that server. To check it, run `nexo-mail source edit "
                f"{source.name_as_typed} --ca-file FILE`."
            )

    def show(self, source: Source, options: dict[str, Any]) -> None:
        connector = connector_for(source)
        if reason := connector.unavailable():
            raise Problem(reason)
        choices = connector.choices() or {source.target: True}
        self.say_table([["read" if is_read else "-", name] for name, is_read in choices.items()])

    def edit(self, source: Source, options: dict[str, Any]) -> None:
        settings = settings_in(options)
        if options["worker"] is not None:
            source.worker = options["worker"].strip()
        elif not settings:
            raise UsageProblem(
                "Nothing to change was given; `nexo-mail source edit --help` lists the options."
            )
        sources.change_settings(source, settings)
        if "ca_file" in settings:
            self.settle_certificate(source, options)
        save(connector_for(source))
        self.say(f"Changed {source}. `nexo-mail check` tries it.")

    def login(self, source: Source, options: dict[str, Any]) -> None:
        source.secret_variable = ""
        sources.change_settings(source, settings_in(options))
        connector, before = connector_for(source), source.encrypted_secret
        connector.set_up(self)
        if source.encrypted_secret == before:
            raise UsageProblem(
                f"Nexo Mail holds no password for {source}; `nexo-mail check` says what it needs."
            )
        save(connector)
        self.say(f"Stored the sign-in of {source}. `nexo-mail check` tries it.")

    def remove(self, source: Source, options: dict[str, Any]) -> None:
        removal = Removal(source)
        losses, history = ", ".join(removal.losses) or "no stored mail", removal.history
        removal.carry_out(erase_history=options["erase"])
        fate = "Erased" if options["erase"] else "Kept, with whatever they quote of it,"
        self.say(f"Removed {source}, with {losses}. {fate} {history}. The mailbox is untouched.")

    def tell(self, text: str) -> None:
        self.warn(text)

    def ask(self, question: str, *, secret: bool = False) -> str:
        try:
            if sys.stdin.isatty() and secret:
                return getpass.getpass(question)
            if sys.stdin.isatty():
                print(question, end="", file=sys.stderr, flush=True)
            return input().rstrip("\r")
        except EOFError:
            return ""

    def agrees(self, question: str) -> bool:
        if not sys.stdin.isatty():
            self.warn(f"{question} `nexo-mail check` says how.")
            return False
        return self.ask(f"{question} [Y/n] ").strip().lower() in ("", "y", "yes")


def add_settings(parser: CommandParser) -> None:
    def repeated(*flags: str, dest: str, help: str) -> None:
        parser.add_argument(
            *flags, dest=dest, action="append", metavar="NAME", help=f"{help}; repeat for more"
        )

    repeated(
        "--folder", "--box", dest="folders", help="read this IMAP folder or HEY box in place of the usual"
    )
    repeated("--account", dest="accounts", help="read only this account of HEY or Apple Mail")
    repeated("--skip-account", dest="skipped_accounts", help="leave out this account of Apple Mail")
    parser.add_argument("--ca-file", type=absolute, metavar="FILE", help="trust this certificate")
    parser.add_argument(
        "--accept-any-certificate", action=BooleanOptionalAction, help="from a server on this machine"
    )
    parser.add_argument("--client-id", metavar="ID", help="of your app, for Microsoft's sign-in")
    parser.add_argument("--tenant", help="for Microsoft's sign-in; default common")
    add_sign_in(parser)
    parser.add_argument("--worker", metavar="NAME", help="read it only on the machine with this worker")


def add_sign_in(parser: CommandParser) -> None:
    parser.add_argument(
        "--sign-in",
        choices=["code", "browser"],
        help="to Microsoft: by a code (the default), or in a browser",
    )


def absolute(path: str) -> str:
    return path and str(Path(path).expanduser().absolute())


def settings_in(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in sources.SETTINGS if options.get(name) is not None}


def at_provider(target: str, provider: str | None) -> str:
    if not provider:
        return target
    if not (address := typed_address(target)):
        raise UsageProblem("--provider goes with an email address.")
    return Account.from_address(address, PROVIDERS[provider]).url


def find(name: str) -> Source:
    named = (
        Source.objects.filter(name=name).first() or Source.objects.filter(name__iexact=name.strip()).first()
    )
    if source := named or Source.objects.filter(target=name).first():
        return source
    raise UsageProblem(f"There is no source named {name!r}; `nexo-mail source list` lists them.")


def save(connector: Connector) -> None:
    if not connector.source.is_elsewhere:
        connector.validate()
    sources.reset_sync_state(connector.source)
    save_valid(connector.source)
    sources.remember_own_addresses(connector)
