"""Runs a subprocess with limits on its time and output."""

import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from apps.harness.sandboxes.base import Completed, Limits, SandboxError


def run_bounded(
    command: Sequence[str],
    limits: Limits,
    *,
    given: bytes = b"",
    with_errors: bool = True,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> Completed:
    """Runs a program with no shell, and ends it with its children."""
    # Files are used, since a pipe stays open for as long as any child of the program holds it.
    with TemporaryFile() as stdin, TemporaryFile() as output:
        stdin.write(given)
        stdin.seek(0)
        process = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=output,
            stderr=output if with_errors else subprocess.DEVNULL,
            cwd=folder,
            env=environment,
            start_new_session=True,
        )
        deadline = time.monotonic() + limits.seconds
        try:
            while True:
                status = process.poll()
                if os.fstat(output.fileno()).st_size > limits.output_bytes:
                    raise SandboxError(
                        f"The command printed over {limits.output_bytes} bytes, so it was stopped."
                    )
                if status is not None:
                    output.seek(0)
                    return Completed(status, output.read(limits.output_bytes))
                if time.monotonic() > deadline:
                    raise SandboxError(f"The command took over {limits.seconds:g} s, so it was stopped.")
                time.sleep(0.005)
        finally:
            # On macOS, PermissionError means that all have ended.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
