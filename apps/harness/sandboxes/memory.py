"""Implements the sandbox that keeps its files in memory and runs no commands."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from apps.harness.sandboxes.base import Completed, Sandbox, SandboxError, cannot_write, no_such_file


class MemorySandbox(Sandbox):
    can_run = False

    def __init__(self) -> None:
        super().__init__()
        self.contents: dict[PurePosixPath, bytes] = {}

    def __str__(self) -> str:
        return "the in-memory sandbox"

    def files(self) -> list[str]:
        return sorted(map(str, self.contents))

    def _read(self, path: PurePosixPath) -> bytes:
        if path not in self.contents:
            raise no_such_file(path)
        return self.contents[path]

    def _write(self, path: PurePosixPath, content: bytes) -> None:
        if any(other in path.parents or path in other.parents for other in self.contents):
            raise cannot_write(path)
        self.contents[path] = content

    def _run(self, command: Sequence[str]) -> Completed:
        raise SandboxError("The in-memory sandbox runs no commands.")
