"""Ends a sync that makes no progress, or whose run was cancelled.

A socket's timeout is not enough: a server can keep a connection busy for ever without answering.
"""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from contextvars import ContextVar
from typing import TypeVar

from django.db import DatabaseError, connection

from apps.mail.connectors.base import SourceError

Item = TypeVar("Item")

MAX_IDLE_SECONDS = 180  # One call to `hey` or `apple-mail-mcp` may take 150.
POLL_SECONDS = 1.0


class Watchdog:
    def __init__(self, ensure_active: Callable[[], None]) -> None:
        self.ensure_active = ensure_active
        self.progress_at: float | None = None  # The time that we spend on an item does not count.
        self.alarm: BaseException | None = None
        self.hang_up: Callable[[], None] = lambda: None
        self.ended = threading.Event()

    def watch(self, items: Iterator[Item]) -> Generator[Item, None, None]:
        """Yields a connector's items. If the watchdog stops it, its reason replaces the connector's error."""
        token = current.set(self)
        threading.Thread(target=self.patrol, daemon=True).start()
        try:
            note_progress()
            for item in items:
                self.progress_at = None
                yield item
                note_progress()
        except Exception:
            if self.alarm:
                raise self.alarm from None
            raise
        finally:
            self.ended.set()
            current.reset(token)

    def patrol(self) -> None:
        try:
            while not self.ended.wait(POLL_SECONDS):
                with suppress(DatabaseError):  # The sync itself reports a database that is down.
                    self.ensure_active()
                if time.monotonic() - (self.progress_at or time.monotonic()) > MAX_IDLE_SECONDS:
                    raise SourceError(
                        f"It sent no mail for {MAX_IDLE_SECONDS} seconds, so its sync was stopped; "
                        "the next run tries again."
                    )
        except BaseException as alarm:
            self.alarm = alarm
            self.hang_up()
        finally:
            connection.close()


current: ContextVar[Watchdog | None] = ContextVar("watchdog", default=None)


def ensure_running() -> None:
    if (watchdog := current.get()) and watchdog.alarm:
        raise watchdog.alarm


def note_progress() -> None:
    """Tells the watchdog that the sync is alive. It raises once the sync is over.

    A connector calls this where it may work for long without yielding.
    """
    ensure_running()
    if watchdog := current.get():
        watchdog.progress_at = time.monotonic()


def on_alarm(hang_up: Callable[[], None]) -> None:
    """Names the function that wakes a connector which is waiting for its server."""
    if watchdog := current.get():
        watchdog.hang_up = hang_up
    ensure_running()
