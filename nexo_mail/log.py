"""Provides the logging handler that writes and rotates the log file."""

from contextlib import suppress
from logging import LogRecord
from logging.handlers import WatchedFileHandler
from pathlib import Path

MAX_BYTES = 5_000_000


class LogFile(WatchedFileHandler):
    """Keeps one full log beside the present one. A full disk loses the line, and ends no thread.

    Several processes write to it. Each opens it again when another has moved it, which the standard
    library's rotating handler does not.
    """

    def emit(self, record: LogRecord) -> None:
        with suppress(OSError):
            super().emit(record)
            if (path := Path(self.baseFilename)).stat().st_size > MAX_BYTES:
                path.replace(f"{path}.1")
