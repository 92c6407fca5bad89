"""A process that gives first verdicts from the other end of a long list. Its caller skips those."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from zoneinfo import ZoneInfo


@contextmanager
def second_core(message_ids: list[int], zone: ZoneInfo) -> Iterator[None]:
    with TemporaryFile("w+") as work:  # not a pipe, which would hold us until the process has started
        json.dump(message_ids, work)
        work.seek(0)
        command = [sys.executable, "-P", "-m", "apps.triage.judge_process", zone.key]
        with subprocess.Popen(command, stdin=work, stderr=subprocess.DEVNULL) as process:
            try:
                yield
            finally:
                process.kill()
