"""Installs and removes the service as a systemd user unit on Linux."""

import os
import re
from pathlib import Path

from apps.core.errors import Problem
from apps.operations.service.base import ServiceManager

NAME = "nexo-mail.service"
# The colon keeps systemd from reading a $ as a variable. Standard output holds a sign-in link.
UNIT = """\
[Unit]
Description=Nexo Mail

[Service]
ExecStart=:{command}
EnvironmentFile={environment_file}
StandardOutput=null
StandardError=journal
KillMode=mixed
Restart=on-failure
RestartSec=10

[Install]
WantedBy=default.target
"""


class Systemd(ServiceManager):
    program = "systemctl"
    advice = "run this in a login session of your own, without sudo or su"

    def __init__(self) -> None:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config").absolute()
        self.unit = config / "systemd" / "user" / NAME
        # This is kept apart from the unit, whose settings systemd shows to whoever asks.
        self.environment_file = config / "nexo-mail" / "service.env"

    def paths(self) -> list[Path]:
        return [self.unit, self.environment_file]

    def contents(self, command: list[str], variables: dict[str, str]) -> list[bytes]:
        if re.search(r"""["'\\\x00-\x1f]""", command[0]):
            raise Problem(
                f"systemd runs no program with a quote or backslash in its path, as {command[0]} has; "
                "install Nexo Mail in another folder."
            )
        unit = UNIT.format(
            command=" ".join(map(quoted, command)).replace("%", "%%"),
            # The path is escaped because systemd reads it as a glob.
            environment_file=escaped(str(self.environment_file), "*?[").replace("%", "%%"),
        )
        lines = (f"{name}={quoted(value, also='$`')}\n" for name, value in variables.items())
        return [os.fsencode(unit), os.fsencode("".join(lines))]

    def start(self) -> None:
        self.run("--user", "daemon-reload")
        self.run("--user", "enable", NAME)
        self.run("--user", "restart", NAME)

    def remove(self) -> None:
        if self.unit.exists():
            self.run("--user", "disable", "--now", NAME)
        self.delete_files()
        self.run("--user", "daemon-reload")


def quoted(text: str, also: str = "") -> str:
    return '"' + escaped(text, '"' + also) + '"'


def escaped(text: str, special: str) -> str:
    return "".join(f"\\{character}" if character in f"\\{special}" else character for character in text)
