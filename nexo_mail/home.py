"""The data folder. Settings read it before Django is ready, so nothing here uses a model."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def data_folder() -> Path:
    return Path(os.environ.get("NEXO_MAIL_HOME") or user_data_path("nexo-mail")).expanduser().absolute()


def create_data_folder() -> Path:
    home = data_folder()
    for folder in (home, home / "queue"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def stored_secret_key(home: Path) -> str:
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()


def switch_to_demo() -> None:
    """Keep the sample mail away from the reader's own database and queue."""
    create_data_folder()
    os.environ["NEXO_MAIL_HOME"] = str(data_folder() / "demo")
    os.environ.pop("DATABASE_URL", None)
    os.environ.pop("REDIS_URL", None)
