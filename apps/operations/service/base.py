"""Defines the base class of the launchd and systemd installers, which have `serve` start at each login."""

import subprocess
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from apps.core.errors import Problem
from apps.core.text import one_line

TIMEOUT_SECONDS = 120


class ServiceManager(ABC):
    """Wraps the service manager that starts a user's programs at login."""

    program: ClassVar[str]
    advice: ClassVar[str]  # This is shown when the program fails.

    @abstractmethod
    def paths(self) -> list[Path]:
        """Returns the files that make up the service."""

    @abstractmethod
    def contents(self, command: list[str], variables: dict[str, str]) -> list[bytes]:
        """Returns the content of each file, in the order of `paths`."""

    @abstractmethod
    def start(self) -> None:
        """Starts the service now, in place of any that is running, and at each login."""

    @abstractmethod
    def remove(self) -> None:
        """Stops the service for good, and deletes its files."""

    def is_installed(self) -> bool:
        return any(path.exists() for path in self.paths())

    def install(self, command: list[str], variables: dict[str, str]) -> None:
        is_new = not self.is_installed()
        try:
            for path, content in zip(self.paths(), self.contents(command, variables), strict=True):
                write_privately(path, content)
            self.start()
        except (Problem, OSError):
            if is_new:
                self.delete_files()  # They hold keys.
            raise

    def delete_files(self) -> None:
        for path in self.paths():
            path.unlink(missing_ok=True)

    def attempt(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                [self.program, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise Problem(f"{self.program} did not answer; {self.advice}.") from None

    def run(self, *arguments: str) -> None:
        if (done := self.attempt(*arguments)).returncode:
            said = one_line(done.stderr, 200).rstrip(".") or f"exit status {done.returncode}"
            raise Problem(f"{self.program} failed ({said}); {self.advice}.")


def write_privately(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # An older file may be open to others.
    path.touch(mode=0o600)
    path.write_bytes(content)
