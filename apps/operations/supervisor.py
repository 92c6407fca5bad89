"""Supervises the worker and beat processes of `serve`, so that they live exactly as long as it does."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NoReturn

from django.conf import settings

GRACE_SECONDS = 4
STEADY_SECONDS, LONGEST_PAUSE = 120, 60
SUPERVISED = "NEXO_MAIL_SUPERVISED"


@dataclass
class ChildProcess:
    command: str
    process: subprocess.Popen[bytes]
    started: float = field(default_factory=time.monotonic)
    pause: float = 0  # These are the seconds to wait before it is started again.
    restart_at: float | None = None


def spawn(command: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "nexo_mail", command],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        env={**os.environ, SUPERVISED: "1"},
        start_new_session=True,  # Ctrl-C reaches us alone, and we stop them in order.
    )


@contextmanager
def children(*commands: str) -> Iterator[list[ChildProcess]]:
    started: list[ChildProcess] = []
    try:
        started.extend(ChildProcess(command, spawn(command)) for command in commands)
        yield started
    finally:
        stop([child.process for child in started])


def watch(started: list[ChildProcess], report: Callable[[str], None]) -> NoReturn:
    """Starts a child again when it dies, and waits longer each time that it does so soon."""
    while True:
        for child in started:
            now = time.monotonic()
            if child.restart_at is None and (status := child.process.poll()) is not None:
                was_steady = now - child.started > STEADY_SECONDS
                child.pause = 1 if was_steady else min(max(2 * child.pause, 1), LONGEST_PAUSE)
                child.restart_at = now + child.pause
                child.process.communicate()  # This closes its pipe.
                report(
                    f"The {child.command} ended with status {status}, and starts again in {child.pause:g} s; "
                    f"see {settings.LOG_FILE}."
                )
            elif child.restart_at is not None and now >= child.restart_at:
                child.process, child.started, child.restart_at = spawn(child.command), now, None
        time.sleep(0.5)


def stop(started: list[subprocess.Popen[bytes]]) -> None:
    for child in started:
        child.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in started:
        try:
            child.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            child.kill()  # It is waiting for a model. The next start takes its job over.
            child.wait()


def end_with_parent() -> None:
    """Makes a child stop when the pipe from `serve` closes, which it does even if `serve` was killed."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os._exit(1)

    if os.environ.get(SUPERVISED):
        threading.Thread(target=wait, daemon=True).start()
