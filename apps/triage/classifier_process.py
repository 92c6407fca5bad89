"""Runs the built-in classifier in a second process, so that a large backlog uses two cores."""

import gc
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from tempfile import TemporaryFile
from zoneinfo import ZoneInfo

import django


@contextmanager
def classifying_in_subprocess(message_ids: list[int], zone: ZoneInfo) -> Iterator[None]:
    with TemporaryFile("w+") as work:  # A pipe would hold us until the process has started.
        json.dump(message_ids, work)
        work.seek(0)
        command = [sys.executable, "-P", "-m", "apps.triage.classifier_process", zone.key]
        with subprocess.Popen(command, stdin=work, stderr=subprocess.DEVNULL) as process:
            try:
                yield
            finally:
                process.kill()


if __name__ == "__main__":
    gc.set_threshold(20_000)  # The default sweeps the loaded history over and over.
    django.setup()
    import_module("apps.triage.sorting").classify_unjudged(json.load(sys.stdin), ZoneInfo(sys.argv[1]))
