"""Installs and removes the service as a launchd agent on macOS."""

import os
import plistlib
import time
from pathlib import Path

from django.conf import settings

from apps.core.errors import Problem
from apps.operations.service.base import ServiceManager

LABEL = "local.nexo-mail"
SECONDS_TO_STOP = 10


class Launchd(ServiceManager):
    program = "launchctl"
    advice = "run this while you are logged in at the Mac's own screen"

    def __init__(self) -> None:
        self.plist = Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"
        self.domain = f"gui/{os.getuid()}"
        self.service = f"{self.domain}/{LABEL}"

    def paths(self) -> list[Path]:
        return [self.plist]

    def contents(self, command: list[str], variables: dict[str, str]) -> list[bytes]:
        agent = {
            "Label": LABEL,
            "ProgramArguments": command,
            "EnvironmentVariables": variables,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            # Standard output is left to be discarded, as it holds a sign-in link.
            "StandardErrorPath": str(settings.DATA_FOLDER / "service.log"),
        }
        try:
            return [plistlib.dumps(agent)]
        except ValueError:
            raise Problem(
                "A variable or path holds a character that launchd cannot take; remove it."
            ) from None

    def start(self) -> None:
        self.stop()
        self.run("enable", self.service)
        self.run("bootstrap", self.domain, str(self.plist))

    def remove(self) -> None:
        self.stop()
        self.delete_files()

    def stop(self) -> None:
        if self.attempt("bootout", self.service).returncode:
            return  # It was not loaded.
        # That returns before the service has ended, and until then it cannot be loaded again.
        deadline = time.monotonic() + SECONDS_TO_STOP
        while not self.attempt("print", self.service).returncode and time.monotonic() < deadline:
            time.sleep(0.2)
