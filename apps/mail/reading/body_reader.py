"""Starts, feeds and times out the subprocesses (body_worker.py) that parse message bodies."""

import json
import multiprocessing
import subprocess
import sys
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import Any

from apps.mail.reading import limits
from apps.mail.reading.body import Body

SHARED_FROM_BYTES = 1_000_000


def capped(raw: bytes) -> bytes:
    """Cuts a message to one byte over the size limit.

    Connectors keep a byte over the limit, and cutting that off would copy all the rest.
    """
    return raw[: limits.MAX_MESSAGE_BYTES + 1]


class BodyReader:
    """Reads bodies in a process that can be killed, which starts with the first and ends on `close`.

    A sender chooses what the MIME, HTML and PDF parsers are given, and each can be made to run for hours.
    """

    def __init__(self) -> None:
        self.running = ExitStack()
        self.batch: list[bytes] = []

    @cached_property
    def worker(self) -> Any:
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "apps.mail.reading.body_worker"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        self.running.enter_context(process)
        self.running.callback(process.kill)
        self.running.enter_context(ours)
        # A slow start, or a broken one, must not be blamed on a message.
        ours.recv_bytes()
        return ours

    def read(self, raw: bytes) -> Body:
        with suppress(ConnectionError):
            self.worker.send(capped(raw))
        if (without_pdfs := self.answer(limits.MAX_SECONDS)) is None:
            return Body(omissions=[limits.TOO_SLOW])
        if (fields := self.answer(limits.MAX_SECONDS)) is None:
            fields = without_pdfs | {"omissions": [*without_pdfs["omissions"], limits.PDF_TOO_SLOW]}
        return Body(**fields)

    def begin(self, batch: list[bytes]) -> None:
        """Sends a batch to the process. The caller can do other work until it calls `finish`."""
        self.batch = batch
        if batch:
            with suppress(ConnectionError):
                self.worker.send(list(map(capped, batch)))

    def finish(self) -> list[Body]:
        batch, self.batch = self.batch, []
        if batch and (answers := self.answer(len(batch) * limits.MAX_SECONDS)):
            return [Body(**fields) for fields in answers]
        return list(map(self.read, batch))

    def answer(self, seconds: float) -> Any:
        worker = self.worker
        with suppress(EOFError, ConnectionError):  # These mean that the process crashed.
            if worker.poll(seconds):
                return json.loads(worker.recv_bytes())
        self.close()
        return None

    def close(self) -> None:
        self.running.close()
        vars(self).pop("worker", None)


class BodyReaderPair:
    """Shares a large batch between two processes, since reading bodies is the slowest part of a sync."""

    def __init__(self) -> None:
        self.first, self.second = BodyReader(), BodyReader()

    def begin(self, batch: list[bytes]) -> None:
        half = len(batch) // 2 if sum(map(len, batch)) >= SHARED_FROM_BYTES else len(batch)
        self.first.begin(batch[:half])
        self.second.begin(batch[half:])

    def finish(self) -> list[Body]:
        return self.first.finish() + self.second.finish()

    def close(self) -> None:
        self.first.close()
        self.second.close()
