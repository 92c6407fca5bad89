"""Implements the sandbox that is a folder on this machine, and does not confine the commands it runs."""

import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Self

from apps.harness.sandboxes.base import (
    MAX_FILE_BYTES,
    Completed,
    Limits,
    Sandbox,
    SandboxError,
    cannot_write,
    no_such_file,
    through_link,
)
from apps.harness.sandboxes.process import run_bounded

PATH = os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin"])


class LocalSandbox(Sandbox):
    """Works in a folder on this machine: `root`, or a temporary one.

    Reading and writing stay inside it. A command only starts there: it has the rights of our own user.
    """

    def __init__(self, root: Path | None = None, limits: Limits | None = None) -> None:
        super().__init__(limits)
        self.given_root, self.is_temporary = root, root is None
        self.cleanup = ExitStack()

    def __str__(self) -> str:
        return "the local sandbox"

    def __enter__(self) -> Self:
        root = self.given_root or self.cleanup.enter_context(TemporaryDirectory(prefix="nexo-mail-sandbox-"))
        self.root = Path(root).resolve()
        if not self.root.is_dir():
            raise SandboxError(f"The sandbox's folder {self.root} does not exist; make it.")
        return self

    def __exit__(self, *exception: object) -> None:
        self.cleanup.close()

    def files(self) -> list[str]:
        found = (Path(folder, name) for folder, _, names in os.walk(self.root) for name in names)
        return sorted(
            str(path.relative_to(self.root)) for path in found if path.is_file() and not path.is_symlink()
        )

    def located(self, path: PurePosixPath) -> Path:
        if any((self.root / part).is_symlink() for part in [path, *path.parents]):
            raise through_link(path)
        return self.root / path

    def _read(self, path: PurePosixPath) -> bytes:
        if not (file := self.located(path)).is_file():  # Opening a named pipe would hang.
            raise no_such_file(path)
        with file.open("rb") as opened:
            return opened.read(MAX_FILE_BYTES + 1)

    def _write(self, path: PurePosixPath, content: bytes) -> None:
        file = self.located(path)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink(missing_ok=True)  # It may be a hard link to a file outside.
            file.write_bytes(content)
        except OSError:
            raise cannot_write(path) from None

    def _run(self, command: Sequence[str]) -> Completed:
        environment = {"PATH": PATH, "HOME": str(self.root), "LC_ALL": self.locale}
        return run_bounded(["env", "--", *command], self.limits, folder=self.root, environment=environment)
