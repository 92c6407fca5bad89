"""Writes and restores backups: zip files with a database snapshot and the key that its secrets need."""

import json
import os
import shutil
import sqlite3
import subprocess
import zipfile
import zlib
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography.fernet import InvalidToken
from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from apps.core.commands import prepare_database
from apps.core.errors import Problem
from apps.core.secrets import SecretHolder, cipher
from apps.core.text import one_line
from apps.runs import leases, lifecycle
from apps.runs.models import ACTIVE, Job, Json, Run, Worker

FORMAT = 1
MANIFEST, DATABASE = "manifest.json", "database"


def back_up(path: Path) -> None:
    manifest = {
        "format": FORMAT,
        "database": connection.vendor,
        "migrations": sorted(MigrationLoader(connection).applied_migrations),
        # A key that the reader keeps in a variable is theirs to keep.
        "secret_key": None if os.environ.get("NEXO_MAIL_SECRET_KEY") else settings.SECRET_KEY,
    }
    if path.exists():
        raise Problem(f"{path} exists; choose a new file.")
    # The draft is written apart, so that a failure leaves no half backup.
    with TemporaryDirectory(dir=path.parent) as folder:
        snapshot, draft = Path(folder, DATABASE), Path(folder, "backup.zip")
        if connection.vendor == "sqlite":
            copy_sqlite(connection.settings_dict["NAME"], snapshot)
        else:
            postgres("pg_dump", "--no-owner", "--no-privileges", f"--file={snapshot}")
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(MANIFEST, json.dumps(manifest))
            archive.write(snapshot, DATABASE)
        draft.chmod(0o600)
        draft.replace(path)


def restore(path: Path) -> None:
    """Replaces the database with a backup, wholly or not at all.

    The backup is checked before the database is touched.
    """
    with TemporaryDirectory(dir=settings.DATA_FOLDER) as folder:
        manifest, snapshot = unpack(path, folder)
        connection.close()
        if connection.vendor == "sqlite":
            copy_sqlite(snapshot, connection.settings_dict["NAME"])
        else:
            wipe = "--command=DROP SCHEMA public CASCADE; CREATE SCHEMA public"
            postgres(
                "psql",
                "--no-psqlrc",
                "--single-transaction",
                "--set=ON_ERROR_STOP=1",
                wipe,
                f"--file={snapshot}",
            )
    prepare_database()
    if manifest["secret_key"]:
        encrypt_again(manifest["secret_key"])
    Worker.objects.all().delete()
    Job.objects.update(**leases.RELEASED)
    for run in Run.objects.filter(status__in=ACTIVE):
        lifecycle.interrupt(run, "It was under way when the backup was made.")


def unpack(path: Path, folder: str) -> tuple[Json, Path]:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            check(manifest)
            return manifest, Path(archive.extract(DATABASE, folder))
    except (zipfile.BadZipFile, zlib.error, LookupError, TypeError, ValueError):
        raise Problem(f"{path} is no backup of Nexo Mail, or is damaged.") from None


def check_backup(path: Path) -> None:
    with TemporaryDirectory(dir=settings.DATA_FOLDER) as folder:
        unpack(path, folder)


def is_damaged() -> bool:
    if connection.vendor != "sqlite":
        return False
    try:
        with closing(sqlite3.connect(connection.settings_dict["NAME"], 30)) as database:
            return bool(database.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def set_damaged_aside() -> Path:
    """Renames a damaged SQLite file and returns its new path, in case something can be saved from it."""
    connection.close()
    name = connection.settings_dict["NAME"]
    aside = Path(f"{name}.damaged-{timezone.now():%Y%m%d-%H%M%S}")
    for suffix in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            Path(f"{name}{suffix}").rename(f"{aside}{suffix}")
    return aside


def check(manifest: Json) -> None:
    known = MigrationLoader(None).disk_migrations
    if manifest["format"] > FORMAT or any(tuple(name) not in known for name in manifest["migrations"]):
        raise Problem("That backup is from a newer Nexo Mail; upgrade first.")
    if manifest["database"] != connection.vendor:
        raise Problem(f"That backup is of a {manifest['database']} database; restore it into one.")


def copy_sqlite(source: Path, target: Path) -> None:
    """Copies a database with SQLite's backup API, which is consistent while others write."""
    try:
        with closing(sqlite3.connect(source, 30)) as reading, closing(sqlite3.connect(target, 30)) as writing:
            reading.backup(writing)
    except sqlite3.Error as error:
        raise Problem(f"The database cannot be copied ({error}).") from None


def postgres(program: str, *arguments: str) -> None:
    if not shutil.which(program):
        raise Problem(f"{program} is not installed; install PostgreSQL's client programs.")
    names = {
        "NAME": "PGDATABASE",
        "USER": "PGUSER",
        "PASSWORD": "PGPASSWORD",
        "HOST": "PGHOST",
        "PORT": "PGPORT",
    }
    given = {
        variable: str(value) for name, variable in names.items() if (value := connection.settings_dict[name])
    }
    done = subprocess.run(
        [program, "--no-password", *arguments], env=os.environ | given, capture_output=True, text=True
    )
    if done.returncode:
        raise Problem(f"{program} failed: {one_line(done.stderr, 300)}")


def encrypt_again(old_key: str) -> None:
    """Re-encrypts the restored secrets with this installation's key, so running processes need no restart."""
    for model in (model for model in apps.get_models() if issubclass(model, SecretHolder)):
        for row in model._default_manager.exclude(encrypted_secret=""):
            with suppress(InvalidToken):
                row.set_secret(cipher(old_key).decrypt(row.encrypted_secret).decode())
                row.save(update_fields=["encrypted_secret"])
