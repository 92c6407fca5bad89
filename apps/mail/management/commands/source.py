import getpass
import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand, save_valid
from apps.core.errors import UsageProblem
from apps.mail import sources
from apps.mail.connectors import connector_for, recognise
from apps.mail.models import Source


class Command(NexoCommand):
    help = "Add, list or remove inboxes."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="Add an inbox.")
        add.add_argument(
            "target", metavar="TARGET", help="an email address, imaps://user@host:port or a path"
        )
        add.add_argument("--name")
        add.add_argument(
            "--password-env", default="", metavar="VAR", help="read the password from it each run"
        )
        add.add_argument("--ca-file", type=Path, metavar="FILE", help="trust this certificate")
        actions.add_parser("list", help="List the inboxes.")
        remove = actions.add_parser("remove", help="Forget an inbox and its stored mail.")
        remove.add_argument("name", metavar="NAME")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] == "add":
            self.add(options)
        elif options["action"] == "remove":
            self.remove(options["name"])
        elif listed := Source.objects.all():
            self.say_table([[s.name, s.kind, s.target, "" if s.enabled else "disabled"] for s in listed])
        else:
            self.warn("There are no sources; `nexo-mail source add` adds one.")

    def add(self, options: dict[str, Any]) -> None:
        kind, target = recognise(options["target"])
        source = Source(kind=kind, target=target, secret_variable=options["password_env"])
        source.name = (options["name"] or "").strip() or sources.free_name(source)
        if not options["name"] and (twin := Source.objects.filter(target=target).first()):
            raise UsageProblem(f"That is the source {twin} already; change it in the settings, or remove it.")
        if options["ca_file"]:
            source.options = {"ca_file": str(options["ca_file"].absolute())}
        connector = connector_for(source)
        if not connector.needs_password and (fault := connector.unavailable()):
            raise UsageProblem(fault)
        if connector.needs_password and not source.secret_variable:
            source.set_secret(ask_password(source))
        save_valid(source)
        sources.remember_own_address(source)
        self.say(f"Added {source}. `nexo-mail check` tries it.")

    def remove(self, name: str) -> None:
        source = Source.objects.filter(name=name).first()
        if not source:
            raise UsageProblem(f"There is no source named {name!r}; `nexo-mail source list` lists them.")
        sources.remove(source)
        self.say(f"Removed {name} and the mail stored from it. The mailbox is untouched.")


def ask_password(source: Source) -> str:
    try:
        password = getpass.getpass(f"Password for {source}: ") if sys.stdin.isatty() else input()
    except EOFError:
        password = ""
    if not password.strip():
        raise UsageProblem("No password was given; type one, or name its variable with --password-env.")
    return password.rstrip("\r")
