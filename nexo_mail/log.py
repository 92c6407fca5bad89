from contextlib import suppress
from logging import LogRecord
from logging.handlers import WatchedFileHandler


class LogFile(WatchedFileHandler):
    """A full disk loses the line, and does not end the thread that logged it."""

    def emit(self, record: LogRecord) -> None:
        with suppress(OSError):
            super().emit(record)
