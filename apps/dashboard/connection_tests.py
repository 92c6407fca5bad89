"""Runs slow connection tests of mail servers and models in threads, while the page polls for them."""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse

from apps.core.errors import Problem

logger = logging.getLogger(__name__)

LIMIT_SECONDS = 30
KEPT_SECONDS = 600

# It gets the request that finds the test done, and the result.
OnSuccess = Callable[[HttpRequest, Any], HttpResponse]


@dataclass
class ConnectionTest:
    """Holds one connection test and its result.

    It lives in the web process, since it may hold a password that is not to be stored unless it works.
    """

    name: str
    on_success: OnSuccess | None
    token: str = field(default_factory=secrets.token_urlsafe)
    started: float = field(default_factory=time.monotonic)
    future: Future[Any] = field(default_factory=Future)

    @property
    def is_over(self) -> bool:
        return self.future.done() or time.monotonic() - self.started > LIMIT_SECONDS

    def result(self) -> Any:
        """Returns the test's result, or raises the Problem that it ended with."""
        if not self.future.done():
            raise Problem(
                f"No answer came in {LIMIT_SECONDS} seconds. Check that it is running, and try again; "
                "a large model may still be loading."
            )
        return self.future.result()


under_way: dict[str, ConnectionTest] = {}


def start(name: str, work: Callable[[], Any], on_success: OnSuccess | None = None) -> ConnectionTest:
    for old in list(under_way.values()):
        if time.monotonic() - old.started > KEPT_SECONDS:
            under_way.pop(old.token, None)
    test = ConnectionTest(name, on_success)
    under_way[test.token] = test
    threading.Thread(target=perform, args=[work, test.future], daemon=True).start()
    return test


def shared(name: str, work: Callable[[], Any]) -> ConnectionTest:
    """Joins a test of that name that is still waiting, so that reloading a page asks a server no oftener."""
    waiting = (test for test in list(under_way.values()) if test.name == name and not test.is_over)
    return next(waiting, None) or start(name, work)


def wait_briefly(*started: ConnectionTest) -> None:
    """Waits a moment for the tests, since most end at once and then need no second request."""
    wait([test.future for test in started], timeout=0.3)


def perform(work: Callable[[], Any], future: Future[Any]) -> None:
    try:
        future.set_result(work())
    except Problem as problem:
        future.set_exception(problem)
    except Exception as error:
        logger.exception("A connection test failed")
        future.set_exception(
            Problem(f"An unexpected {type(error).__name__} stopped it; see {settings.LOG_FILE}.")
        )
    finally:
        connection.close()
