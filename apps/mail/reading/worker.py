"""The process that reads bodies. It answers each message twice: with its body, then with its PDFs."""

import json
import os
import resource
import signal
import sys
from contextlib import suppress
from email.parser import BytesParser
from multiprocessing.connection import Connection

from apps.mail.reading import limits
from apps.mail.reading.body import Body, read_part

MAX_MEMORY = 1_000_000_000


def read_body(raw: bytes) -> Body:
    try:
        return read_part(BytesParser().parsebytes(raw))
    except Exception:  # a sender chooses these bytes, and one message must not cost the others
        return Body(omissions=[limits.TOO_DEEP])


def read_pdfs(documents: list[bytes]) -> list[tuple[str, str]]:
    if not documents:
        return []
    from apps.mail.reading.pdf import read_pdf  # slow to load

    over = [("", limits.TOO_MANY_PDFS)] if documents[limits.MAX_PDFS :] else []
    return [*map(read_pdf, documents[: limits.MAX_PDFS]), *over]


def serve() -> None:
    with suppress(ValueError, OSError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    parent = Connection(os.dup(sys.stdin.fileno()))
    parent.send_bytes(b"ready")
    with suppress(EOFError):
        while True:
            raw = parent.recv_bytes()
            signal.alarm(3 * limits.MAX_SECONDS)  # ends us even if the parent, who would, was killed
            body = read_body(raw)
            parent.send_bytes(json.dumps({**vars(body), "pdfs": []}).encode())
            parent.send_bytes(json.dumps(read_pdfs(body.pdfs)).encode())
            signal.alarm(0)


if __name__ == "__main__":
    serve()
