"""Provides the base class of the management commands, which migrates the database and reports errors."""

import json
import logging
import os
import sys
from argparse import SUPPRESS
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandParser, call_command
from django.db import DatabaseError, connection, models
from django.db.migrations.executor import MigrationExecutor
from django.dispatch import Signal
from filelock import FileLock

from apps.core.errors import Problem, UsageProblem, disk_full_message
from apps.core.models import Preferences
from apps.core.text import one_line, printable

logger = logging.getLogger(__name__)

# This is sent at the start of every command, once the tables exist. Apps seed their rows on it.
database_ready = Signal()


@contextmanager
def migration_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_FOLDER / "migrate.lock", mode=0o600):
            yield
        return
    with connection.cursor() as cursor:  # Other machines do not see our lock file.
        cursor.execute("SELECT pg_advisory_lock(hashtext('nexo-mail'))")
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtext('nexo-mail'))")


def prepare_database() -> None:
    with migration_lock():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        database_ready.send(None)


def save_valid(row: models.Model) -> None:
    """Validates and saves a row, so that a command meets the same checks as the admin's form."""
    try:
        row.full_clean()
    except ValidationError as error:
        raise UsageProblem(" ".join(error.messages)) from None
    row.save()


class NexoCommand(BaseCommand):
    """Prepares the database first, and reports a Problem as one sentence."""

    requires_system_checks = []

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)

    def add_base_argument(self, parser: CommandParser, *args: Any, **kwargs: Any) -> None:
        parser.add_argument(*args, **{**kwargs, "help": SUPPRESS})

    def execute(self, *args: Any, **options: Any) -> None:
        try:
            self.prepare(options)
            _ = Preferences.load().zone  # A mistyped variable stops us here, not halfway through.
            super().execute(*args, **options)
        except Problem as problem:
            self.warn(str(problem))
            sys.exit(2 if isinstance(problem, UsageProblem) else 1)
        except DatabaseError as error:
            cause = one_line(str(error), 200)
            is_damaged = "malformed" in cause or "not a database" in cause
            advice = " `nexo-mail restore FILE --replace` brings a backup back." * is_damaged
            self.fail(error, f"The database cannot be used ({cause}); see {settings.LOG_FILE}.{advice}")
        except KeyboardInterrupt:
            sys.exit(130)
        except BrokenPipeError:
            # The reader of our output left, as `head` does. Python would complain again on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OSError as error:
            self.fail(error, f"{error.filename or 'A file'} cannot be used ({error.strerror}).")

    def prepare(self, options: dict[str, Any]) -> None:
        prepare_database()

    def fail(self, error: Exception, sentence: str) -> NoReturn:
        self.warn(disk_full_message(error) or sentence)
        logger.error("The command failed", exc_info=error)
        sys.exit(1)

    def say(self, line: str) -> None:
        self.stdout.write(printable(line))
        self.stdout.flush()

    def warn(self, line: str) -> None:
        self.stderr.write(printable(line), style_func=str)

    def say_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value, indent=1, ensure_ascii=False))

    def say_table(self, rows: list[list[str]]) -> None:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            self.say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
