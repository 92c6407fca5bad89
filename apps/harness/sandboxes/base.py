"""Defines the interface and the limits that every sandbox shares."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import ClassVar, Self

from apps.core.errors import Problem

MAX_FILE_BYTES = 100_000_000
MAX_PATH_LENGTH = 200


class SandboxError(Problem):
    """Is raised when a sandbox refuses or fails an operation. A model may read the message."""


@dataclass(frozen=True)
class Limits:
    """Holds the limits on one command's time and output."""

    seconds: float = 60
    output_bytes: int = 100_000


@dataclass(frozen=True)
class Completed:
    status: int
    output: bytes  # This holds stdout and stderr together.


class Sandbox(ABC):
    """Provides a folder to work in, for the length of a `with` block.

    Paths are relative to it and follow no link.
    """

    can_run: ClassVar[bool] = True
    is_temporary = True  # It starts empty, and its files end with the block.

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self.locale = "C"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:  # noqa: B027 (not all have something to remove)
        pass

    def read(self, path: str) -> bytes:
        return within_limit(self._read(relative(path)))

    def write(self, path: str, content: bytes) -> None:
        self._write(relative(path), within_limit(content))

    def run(self, command: Sequence[str]) -> Completed:
        """Runs a command in the sandbox, and returns its status and output.

        Raises SandboxError past a limit. A status of 127 means that there is no such program.
        """
        if not command or "=" in command[0] or any("\0" in word for word in command):
            raise SandboxError("A command is a program's name and its arguments.")
        return self._run(command)

    @abstractmethod
    def files(self) -> list[str]: ...

    @abstractmethod
    def _read(self, path: PurePosixPath) -> bytes: ...

    @abstractmethod
    def _write(self, path: PurePosixPath, content: bytes) -> None: ...

    @abstractmethod
    def _run(self, command: Sequence[str]) -> Completed: ...


def relative(path: str) -> PurePosixPath:
    parsed = PurePosixPath(path)
    if parsed.is_absolute() or ".." in parsed.parts:
        raise SandboxError("That path leaves the sandbox; give a relative one without `..`.")
    if not parsed.parts or not path.isprintable() or len(path) > MAX_PATH_LENGTH:
        raise SandboxError(f"A path is 1 to {MAX_PATH_LENGTH} printable characters.")
    return parsed


def within_limit(content: bytes) -> bytes:
    if len(content) > MAX_FILE_BYTES:
        raise SandboxError(f"A file in a sandbox is at most {MAX_FILE_BYTES // 1_000_000} MB.")
    return content


def no_such_file(path: PurePosixPath) -> SandboxError:
    return SandboxError(f"There is no file {path}.")


def through_link(path: PurePosixPath) -> SandboxError:
    return SandboxError(f"{path} goes through a symbolic link, which could leave the sandbox.")


def cannot_write(path: PurePosixPath) -> SandboxError:
    return SandboxError(f"{path} cannot be written; a folder or file is in its way, or there is no room.")
