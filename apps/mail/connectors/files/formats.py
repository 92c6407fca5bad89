"""Finds mbox, Maildir, .eml and .emlx files, and yields the raw messages in them.

Files are only ever opened for reading.
"""

import codecs
import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from apps.mail.connectors.folder_names import USUAL_NAMES
from apps.mail.reading.limits import MAX_MESSAGE_BYTES

MAIL_SUFFIXES = {".eml", ".emlx", ".mbox", ".mbx"}
MAILDIR_NAME = re.compile(r"\d{9,}\.[^.]+\.|.*:2,")
SENT = re.compile(USUAL_NAMES["sent"], re.I)
UNWANTED = re.compile("|".join(USUAL_NAMES[role] for role in ("drafts", "trash", "junk")), re.I)
# Stricter than "From ", since some programs do not escape such lines in a body.
SEPARATOR = re.compile(
    rb"From (?:\S* +(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b.*\d:\d\d.*|\S+@\S+|MAILER-DAEMON|-?)\s*"
)
FROM_LINE = re.compile(rb"(From (?<![^\n]From ).*\n?)")  # This is many times quicker to find than ^From.
FROM_ESCAPE = re.compile(rb"^>(?=>*From )", re.M)
BLOCK_BYTES = 1_000_000


def mail_files(root: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """Yields the mail files under a path.

    A file named outright is always tried. In a folder, only what looks like mail is.
    """
    if not root.is_dir():
        yield root
        return
    for folder, subfolders, names in os.walk(root, onerror=on_error):
        half_written = {"tmp"} if "cur" in subfolders else set()
        subfolders[:] = sorted(n for n in subfolders if n not in half_written and not is_named(UNWANTED, n))
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            if in_maildir(path) or (not is_named(UNWANTED, path.name) and looks_like_mail(path)):
                yield path


def is_named(pattern: re.Pattern[str], name: str) -> bool:
    """Matches a mailbox called `Sent`, `.Sent`, `INBOX.Sent` or `Sent.mbox`, but no single message."""
    return bool(pattern.fullmatch(re.sub(r"(?i)\.(mbox|mbx)$", "", name).rpartition(".")[2]))


def is_sent_mail(path: Path, root: Path) -> bool:
    return any(is_named(SENT, name) for name in path.relative_to(root.parent).parts)


def in_maildir(path: Path) -> bool:
    """Tells whether a file is a message in a Maildir.

    Any folder can be called "new", so the file must also be named, or placed, as Maildir does it.
    """
    if path.parent.name not in ("cur", "new"):
        return False
    return bool(MAILDIR_NAME.match(path.name)) or all(
        (path.parent.parent / n).is_dir() for n in ("cur", "new")
    )


def looks_like_mail(path: Path) -> bool:
    if path.suffix.lower() in MAIL_SUFFIXES:
        return True
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:  # An mbox is often named after its folder, dots and all.
            return bool(SEPARATOR.fullmatch(file.readline(1000).removeprefix(codecs.BOM_UTF8)))
    except OSError:
        return True  # Reading it will then report the fault.


def is_mbox(file: BinaryIO) -> bool:
    start = file.read(200).removeprefix(codecs.BOM_UTF8).lstrip()
    file.seek(0)
    return bool(re.match(rb"From (?! *:)", start))


def messages_in(path: Path) -> Iterator[bytes]:
    """Yields each message's bytes.

    One past the size limit keeps a byte over it, which tells the parser so.
    """
    with path.open("rb") as file:
        if is_mbox(file) and not in_maildir(path):
            yield from split_mbox(file)
        elif path.suffix.lower() == ".emlx":
            yield unwrap_emlx(file.read(MAX_MESSAGE_BYTES + 100))
        elif (raw := file.read(MAX_MESSAGE_BYTES + 1)) or path.suffix.lower() == ".eml":
            yield raw  # An empty mbox is an empty mailbox; an empty .eml is a fault.


def split_mbox(file: BinaryIO) -> Iterator[bytes]:
    """Yields an mbox's messages.

    It reads in blocks of whole lines, since one message can have a hundred million of them.
    """
    next(line for line in iter(partial(file.readline, BLOCK_BYTES), b"") if b"From " in line)
    message = BytesIO()
    while block := file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES):
        for piece in FROM_LINE.split(block):
            if piece.startswith(b"From ") and SEPARATOR.fullmatch(piece[:1000]):
                yield message.getvalue()
                message = BytesIO()
            elif room := MAX_MESSAGE_BYTES + 1 - message.tell():
                message.write((FROM_ESCAPE.sub(b"", piece) if b">From " in piece else piece)[:room])
    yield message.getvalue()


def unwrap_emlx(data: bytes) -> bytes:
    """Returns the message in an .emlx file, which has a length line before it and a property list after."""
    message = data.partition(b"\n")[2]
    # The length goes stale when a file's line ends are converted; the property list's opening does not.
    openings = list(re.finditer(rb"<\?xml[^>]*>\s*<(?:!DOCTYPE )?plist", message))
    return message[: openings[-1].start()] if openings else message
