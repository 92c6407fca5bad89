"""Finds and creates the data folder, and the secret key in it.

Settings read it before Django is ready, so nothing here uses a model.
"""

import os
import secrets
import stat
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def data_folder() -> Path:
    return Path(os.environ.get("NEXO_MAIL_HOME") or user_data_path("nexo-mail")).expanduser().absolute()


def create_data_folder() -> Path:
    home = data_folder()
    for folder in (home, home / "queue"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    close_to_others(home)
    return home


def close_to_others(folder: Path) -> None:
    """Makes the folder private to its owner.

    The reader may have made it. One that is someone else's, or shared as /tmp is, is not ours to close.
    """
    status = folder.stat()
    if status.st_mode & 0o077 and status.st_uid == os.geteuid() and not status.st_mode & stat.S_ISVTX:
        with suppress(PermissionError):  # Some file systems have no modes.
            folder.chmod(0o700)


def stored_secret_key(home: Path) -> str:
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock", mode=0o600):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()


def switch_to_demo() -> None:
    """Keeps the sample mail away from the reader's own database, queue and public address."""
    create_data_folder()
    os.environ["NEXO_MAIL_HOME"] = str(data_folder() / "demo")
    for name in ("DATABASE_URL", "REDIS_URL", "NEXO_MAIL_URL"):
        os.environ.pop(name, None)
