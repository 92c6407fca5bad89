"""Runs `hey` commands one at a time, explains their failures, and checks the program's version and login."""

import json
import os
import re
import subprocess
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from apps.core.text import one_line
from apps.mail.connectors.base import SourceError, Unreachable
from apps.mail.connectors.hey import read_only
from apps.mail.connectors.watchdog import note_progress

PROGRAM = "hey"
OLDEST_VERSION = (1, 4)
TIMEOUT_SECONDS = 150  # A long thread takes it up to two minutes.
USAGE, NOT_FOUND, AUTH, FORBIDDEN, RATE_LIMIT, NETWORK = 1, 2, 3, 4, 5, 6

NOT_INSTALLED = "The `hey` program is not on the PATH; install it from github.com/basecamp/hey-cli."
LOGGED_OUT = "`hey` is logged out; run `hey auth login`."
NO_KEYRING = "system keyring unavailable"
NO_CONNECTION = "dial tcp"  # These are Go's words, which `hey` passes on under other statuses too.


class Failed(SourceError):
    """Is raised when one command failed, and the next may work."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def hey(*words: str) -> dict[str, Any]:
    """Runs a read command, and returns its JSON envelope."""
    envelope = json_object(output_of(words))
    if envelope.get("ok") is not True:  # An incomplete command prints help, and exits with 0.
        raise Failed(f"`hey {' '.join(words[:2])}` gave an answer that cannot be read; upgrade `hey`.")
    return envelope


def output_of(words: tuple[str, ...]) -> str:
    read_only.check(words)
    done = run(words)
    if done.returncode == AUTH and NO_KEYRING in done.stderr:
        done = run(words)
    if done.returncode:
        raise explain(done)
    note_progress()
    return done.stdout


def run(words: tuple[str, ...]) -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NEXO_MAIL_")}
    # Two at once can lose the keyring's login. It is the user's, so every data folder shares the lock.
    with FileLock(user_cache_path("nexo-mail", ensure_exists=True) / "hey.lock"):
        try:
            return subprocess.run(
                [PROGRAM, *words, "--json"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                env={**environment, "HEY_NONINTERACTIVE": "1"},
                cwd="/",  # It looks upwards from here for a configuration.
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise Failed(f"`hey` did not answer in {TIMEOUT_SECONDS} seconds; check your network.") from None
        except OSError as error:
            raise SourceError(f"`hey` cannot be started ({error.strerror}); install it again.") from None


def json_object(text: str) -> dict[str, Any]:
    """Returns the JSON object in a command's output, or {}. Warnings may come before it."""
    opening = re.search(r"^\{", text, re.M)
    try:
        return dict(json.JSONDecoder().raw_decode(text, opening.start())[0]) if opening else {}
    except ValueError:
        return {}


def explain(done: subprocess.CompletedProcess[str]) -> SourceError:
    status = done.returncode
    said = one_line(str(json_object(done.stderr).get("error") or f"exit status {status}"), 150).rstrip(".")
    if status == AUTH and NO_KEYRING in done.stderr:
        return SourceError(
            "`hey` cannot open the system keyring; unlock it, and run Nexo Mail in your session."
        )
    if status == AUTH:
        return SourceError(LOGGED_OUT)
    if status == RATE_LIMIT:
        return SourceError("HEY is limiting requests; the next run goes on from here.")
    if status == NETWORK or NO_CONNECTION in done.stderr:
        return Unreachable(f"HEY cannot be reached ({said}); check your network.")
    # A failed token refresh can come out as an API error too.
    return Failed(f"`hey` failed ({said}); check your network, and `hey auth status`.", status)


def ensure_ready() -> None:
    try:
        version = str(hey("version")["data"]["version"])
    except (Failed, KeyError, TypeError):
        raise SourceError(
            "The `hey` on the PATH is too old, or is the load tester of that name; "
            "install HEY's own, 1.4 or later, from github.com/basecamp/hey-cli."
        ) from None
    numbers = re.match(r"v?(\d+)\.(\d+)", version)  # A build from source says "dev".
    if numbers and tuple(map(int, numbers.groups())) < OLDEST_VERSION:
        raise SourceError(f"`hey` {one_line(version, 20)} is too old; upgrade it to 1.4 or later.")
    # An expired login that can be refreshed works: the next read renews it.
    login = hey("auth", "status").get("data") or {}
    if not login.get("authenticated") or (login.get("expired") and not login.get("refresh_available")):
        raise SourceError(LOGGED_OUT)
