import json
import multiprocessing
import subprocess
import sys
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import Any

from apps.mail.reading import limits
from apps.mail.reading.body import Body


class BodyReader:
    """Reads bodies in a process that can be killed, which starts with the first and ends on `close`.

    A sender chooses what the MIME, HTML and PDF parsers are given, and each can be made to run for hours.
    """

    def __init__(self) -> None:
        self.running = ExitStack()

    @cached_property
    def worker(self) -> Any:
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "apps.mail.reading.worker"],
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

    def read(self, raw: bytes) -> tuple[Body, str]:
        """The body, and the text of its PDFs."""
        with suppress(ConnectionError):
            self.worker.send_bytes(raw)
        if (fields := self.answer()) is None:
            return Body(omissions=[limits.TOO_SLOW]), ""
        if (pdfs := self.answer()) is None:
            pdfs = [("", limits.PDF_TOO_SLOW)]
        body = Body(**fields)
        body.omissions += [omission for _, omission in pdfs if omission]
        return body, "\n\n".join(text for text, _ in pdfs)

    def answer(self) -> Any:
        worker = self.worker
        with suppress(EOFError, ConnectionError):  # it crashed
            if worker.poll(limits.MAX_SECONDS):
                return json.loads(worker.recv_bytes())
        self.close()
        return None

    def close(self) -> None:
        self.running.close()
        vars(self).pop("worker", None)
