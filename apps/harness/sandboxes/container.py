"""Implements the sandbox that runs in a Docker or Podman container."""

import select
import shutil
import subprocess
import uuid
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Self

from apps.core.text import one_line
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

ENGINES = ("docker", "podman")
DEFAULT_IMAGE = "python:3.12-slim"
ROOT = "/workspace"
CONFINEMENT = [
    "--network=none",
    "--cap-drop=ALL",
    "--security-opt=no-new-privileges",
    "--read-only",
    f"--tmpfs={ROOT}:rw,exec,size=512m,mode=1777",
    "--user=65534:65534",
    "--pids-limit=256",
    "--memory=1g",
    "--pull=never",  # We connect only where the reader said.
]
ENGINE_LIMITS = Limits(seconds=60, output_bytes=2 * MAX_FILE_BYTES)

# These are scripts for `sh -c`. Paths and commands are their arguments, never part of their text.
IS_LINK = 70
REFUSE_LINKS = f'for part; do [ -L "$part" ] && exit {IS_LINK}; done; '
READ = f'[ -f "$1" ] && head -c {MAX_FILE_BYTES + 1} "$1"'
WRITE = 'mkdir -p "$2" && rm -f "$1" && cat > "$1"'
RUN = f'cd {ROOT} && exec env -i PATH="$PATH" HOME={ROOT} "$@" 2>&1'


class ContainerSandbox(Sandbox):
    """Runs a Docker or Podman container that shares nothing with this machine.

    Its image needs a POSIX shell.
    """

    def __init__(self, image: str = DEFAULT_IMAGE, engine: str = "", limits: Limits | None = None) -> None:
        super().__init__(limits)
        self.image, self.engine = image, engine or next(filter(shutil.which, ENGINES), ENGINES[0])
        self.name = f"nexo-mail-{uuid.uuid4().hex}"

    def __str__(self) -> str:
        return f"the {self.engine} image {self.image}"

    def __enter__(self) -> Self:
        if not shutil.which(self.engine):
            raise SandboxError(f"{self.engine} is not installed; install it, or choose another sandbox.")
        # `cat` ends when its input closes, so the container is removed even if we are killed.
        options = ["--rm", "--interactive", f"--name={self.name}", "--entrypoint=sh", *CONFINEMENT]
        self.holder = subprocess.Popen(
            [self.engine, "run", *options, "--", self.image, "-c", "echo started; exec cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
        try:
            self.wait_until_started()
        except BaseException:
            self.__exit__()
            raise
        return self

    def wait_until_started(self) -> None:
        output, said = self.holder.stdout, b""
        while (
            output
            and select.select([output], [], [], ENGINE_LIMITS.seconds)[0]
            and (line := output.readline())
        ):
            if line == b"started\n":
                return
            said += line
        raise SandboxError(
            f"No container starts from {self}; is {self.engine} running, and the image pulled? "
            f"It said: {one_line(said.decode(errors='replace'), 300) or 'nothing'}"
        )

    def __exit__(self, *exception: object) -> None:
        try:
            self.holder.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            self.holder.kill()
            self.holder.wait()
            run_bounded([self.engine, "rm", "--force", self.name], ENGINE_LIMITS)

    def shell(
        self, script: str, *arguments: str, given: bytes = b"", limits: Limits = ENGINE_LIMITS
    ) -> Completed:
        command = [self.engine, "exec", "--interactive", self.name, "sh", "-c", script, "sh", *arguments]
        # The engine's own warnings must not end up in a file's content.
        return run_bounded(command, limits, given=given, with_errors=False)

    def on_file(self, script: str, path: PurePosixPath, given: bytes = b"") -> Completed:
        parts = (str(ROOT / part) for part in [path, *path.parents])
        done = self.shell(REFUSE_LINKS + script, *parts, given=given)
        if done.status == IS_LINK:
            raise through_link(path)
        return done

    def files(self) -> list[str]:
        listing = self.shell(f"find {ROOT} -type f -print0").output.decode(errors="replace")
        return sorted(path.removeprefix(f"{ROOT}/") for path in listing.split("\0")[:-1])

    def _read(self, path: PurePosixPath) -> bytes:
        if (done := self.on_file(READ, path)).status:
            raise no_such_file(path)
        return done.output

    def _write(self, path: PurePosixPath, content: bytes) -> None:
        if self.on_file(WRITE, path, content).status:
            raise cannot_write(path)

    def _run(self, command: Sequence[str]) -> Completed:
        try:
            return self.shell(RUN, f"LC_ALL={self.locale}", *command, limits=self.limits)
        finally:
            self.shell("kill -s KILL -1")  # Ending the engine's client ends nothing inside.
