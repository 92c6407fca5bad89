"""Runs as the subprocess that parses message bodies for a BodyReader."""

import json
import os
import re
import resource
import signal
import sys
from contextlib import suppress
from email.parser import BytesParser
from multiprocessing.connection import Connection

from apps.mail.reading import limits
from apps.mail.reading.body import Body, read_part
from apps.mail.reading.headers import from_first_header

MAX_MEMORY = 1_000_000_000
FIRST_LINES = re.compile(rb"(?:.*+\n){%d}+" % limits.MAX_LINES)


def read_body(raw: bytes) -> Body:
    start = FIRST_LINES.match(raw) if len(raw) > limits.MAX_LINES else None
    try:
        body = read_part(BytesParser().parsebytes(from_first_header(start[0] if start else raw)))
    except MemoryError:
        return Body(omissions=[limits.TOO_SLOW])
    except Exception:  # A sender chooses these bytes, and one message must not cost the others.
        return Body(omissions=[limits.TOO_DEEP])
    body.omissions += [limits.TOO_LONG] if start else []
    return body


def with_pdfs_read(body: Body) -> Body:
    if body.pdfs:
        from apps.mail.reading.pdf import read_pdf  # It is slow to load.

        documents = list(map(read_pdf, body.pdfs[: limits.MAX_PDFS]))
        body.attached = "\n\n".join(text for text, _ in documents)[: limits.MAX_TEXT_LENGTH + 1]
        body.omissions += [omission for _, omission in documents if omission]
        body.omissions += [limits.TOO_MANY_PDFS] if body.pdfs[limits.MAX_PDFS :] else []
    return body


def fields_of(body: Body) -> dict[str, object]:
    return {**vars(body), "pdfs": []}


def read_quickly(raw: bytes) -> dict[str, object]:
    # The alarm ends this process, and the parent then takes the batch one by one.
    signal.alarm(limits.USUAL_SECONDS)
    return fields_of(with_pdfs_read(read_body(raw)))


def serve() -> None:
    """Answers the parent's requests until it closes the pipe.

    A batch gets one answer. A single message gets two: without the text of its PDFs, then with it.
    """
    with suppress(ValueError, OSError):  # There is no such limit on macOS.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    parent = Connection(os.dup(sys.stdin.fileno()))
    parent.send_bytes(b"ready")
    with suppress(EOFError):
        while True:
            work = parent.recv()
            if isinstance(work, list):
                answer: object = list(map(read_quickly, work))
            else:
                # The alarm ends this process even if the parent, which would, was killed.
                signal.alarm(3 * limits.MAX_SECONDS)
                body = read_body(work)
                parent.send_bytes(json.dumps(fields_of(body)).encode())
                answer = fields_of(with_pdfs_read(body))
            signal.alarm(0)
            parent.send_bytes(json.dumps(answer).encode())


if __name__ == "__main__":
    serve()
