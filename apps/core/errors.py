"""Defines the errors that are shown to the reader, and recognises a full disk."""

import errno
import sqlite3

from django.conf import settings

POSTGRES_DISK_FULL = "53100"
SQLITE_CANNOT_WRITE = (sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE, sqlite3.SQLITE_IOERR_WRITE)


class Problem(Exception):
    """Is raised for what the reader can put right. Its message is one sentence: the cause, and what to do."""


class UsageProblem(Problem):
    """Is raised when a command, variable or setting was given a value that it cannot take."""


def disk_full_message(error: BaseException | None) -> str | None:
    """Returns what to tell the reader, if a full disk caused this error or one that it arose from."""
    if error is None:
        return None
    advice = "make room and try again. What was stored is kept."
    sqlite_code = getattr(error, "sqlite_errorcode", None)
    if sqlite_code == sqlite3.SQLITE_FULL:
        return f"The disk that holds {settings.DATA_FOLDER} is full; {advice}"
    if sqlite_code in SQLITE_CANNOT_WRITE:  # SQLite does not say why.
        return f"The disk that holds {settings.DATA_FOLDER} is full, over a quota or failing; {advice}"
    if getattr(error, "sqlstate", None) == POSTGRES_DISK_FULL:
        return f"The database server's disk is full; {advice}"
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return (
            f"{error.filename or 'A file'} cannot be written, as its disk is full or over a quota; {advice}"
        )
    return disk_full_message(error.__cause__ or error.__context__)
