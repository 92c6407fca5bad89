"""Keeps `serve`'s worker and beat alive exactly as long as `serve` itself."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from django.conf import settings

from apps.core.errors import Problem

GRACE_SECONDS = 4
SUPERVISED = "NEXO_MAIL_SUPERVISED"


@contextmanager
def children(*commands: str) -> Iterator[dict[str, subprocess.Popen[bytes]]]:
    started = {}
    try:
        for command in commands:
            started[command] = subprocess.Popen(
                [sys.executable, "-P", "-m", "nexo_mail", command],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                env={**os.environ, SUPERVISED: "1"},
                start_new_session=True,  # Ctrl-C reaches us alone, and we stop them in order
            )
        yield started
    finally:
        stop(list(started.values()))


def watch(started: dict[str, subprocess.Popen[bytes]]) -> NoReturn:
    while True:
        for command, child in started.items():
            if (status := child.poll()) is not None:
                raise Problem(
                    f"The {command} ended with status {status}, so all is stopped; see {settings.LOG_FILE}."
                )
        time.sleep(0.5)


def stop(started: list[subprocess.Popen[bytes]]) -> None:
    for child in started:
        child.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in started:
        try:
            child.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            child.kill()  # it is waiting for a model; the next start takes its job over
            child.wait()


def end_with_parent() -> None:
    """In a child: stop when the pipe from `serve` closes, which it does even if `serve` was killed."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os._exit(1)

    if os.environ.get(SUPERVISED):
        threading.Thread(target=wait, daemon=True).start()
