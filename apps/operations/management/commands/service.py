"""Implements `nexo-mail service`, which installs or removes `serve` as a launchd or systemd service."""

import os
import shutil
import socket
import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.core.errors import Problem
from apps.operations import webserver
from apps.operations.service import environment
from apps.operations.service.base import ServiceManager
from apps.operations.service.launchd import Launchd
from apps.operations.service.systemd import Systemd
from apps.operations.sign_in import sign_in_link


class Command(NexoCommand):
    help = "Start `serve` at each login, or stop doing so."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        install = actions.add_parser(
            "install", help="Start it now and at each login, with this shell's settings."
        )
        webserver.add_bind_argument(install)
        install.add_argument(
            "--env", action="append", default=[], metavar="VAR", help="another variable to carry over"
        )
        actions.add_parser("uninstall", help="Stop it and remove the service. Your data stays.")

    def handle(self, *args: Any, **options: Any) -> None:
        manager = this_machines_manager()
        if options["action"] == "install":
            self.install(manager, options["bind"], options["env"])
        elif manager.is_installed():
            manager.remove()
            self.say("Stopped and removed the service. Your data stays.")
        else:
            self.say("No service is installed.")

    def install(self, manager: ServiceManager, bind: webserver.Bind, asked_for: list[str]) -> None:
        variables = environment.variables_to_copy(asked_for)
        if not manager.is_installed():  # If it is installed, the service itself may hold the port.
            ensure_free(bind)
        manager.install([*own_program(), "serve", "--bind", f"{bind.host}:{bind.port}"], variables)
        self.warn(f"Wrote {' and '.join(map(str, manager.paths()))}.")
        self.warn(f"Carried over {', '.join(variables)}.")
        for name, path in environment.programs().items():
            self.warn(f"It runs {name} from {path}.")
        for name in sorted(environment.secret_variables() - variables.keys()):
            self.warn(f"Your settings name {name}, which is not set; export it and install again.")
        self.warn("Nexo Mail is starting, and will at each login. Sign in within the hour at:")
        self.say(sign_in_link(bind.url))


def this_machines_manager() -> ServiceManager:
    for manager in (Launchd(), Systemd()):
        if shutil.which(manager.program):
            return manager
    raise Problem("There is no launchd or systemd here; have this system start `nexo-mail serve` itself.")


def own_program() -> list[str]:
    script = Path(sys.executable).with_name("nexo-mail")
    return [str(script)] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", "nexo_mail"]


def ensure_free(bind: webserver.Bind) -> None:
    """Raises a Problem unless the address can be listened on.

    A service that cannot listen would fail again and again, unseen.
    """
    family = socket.AF_INET6 if bind.host.startswith("[") else socket.AF_INET
    try:
        socket.create_server((bind.host.strip("[]"), bind.port), family=family).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise Problem(
            f"Cannot listen on {bind.host}:{bind.port} ({cause}); "
            "stop any `nexo-mail serve` that is running, or choose another with --bind."
        ) from None
