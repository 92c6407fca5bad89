"""Provides what every benchmark needs: mail on a Dovecot server, Nexo Mail installations and timing."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from bench.mailbox import READER, write_mail
from tests.support.dovecot import PASSWORD, Account, Dovecot
from tests.support.installation import PROGRAM, Installation

WINDOW = timedelta(days=14)
STORED_DAYS = 365  # This is less than mail is kept for.
ALL_STORED = f"--since={datetime.now(UTC) - timedelta(days=STORED_DAYS + 2):%Y-%m-%d}"


@dataclass(frozen=True)
class Row:
    measure: str
    ours: float
    unit: str
    at_most: float
    reference: float | None = None  # If there is one, the target is a ratio to it.

    def cells(self) -> list[str]:
        figure = self.ours / self.reference if self.reference else self.ours
        compared = [f"{self.reference:.4g} {self.unit}", f"{figure:.3g}"] if self.reference else ["", ""]
        outcome = "met" if figure <= self.at_most else "MISSED"
        return [self.measure, f"{self.ours:.4g} {self.unit}", *compared, f"{self.at_most:g}", outcome]


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float  # This is the peak of its largest process.


def timed(command: list[Any], environment: dict[str, str], output: Path) -> Timing:
    started = time.perf_counter()
    with output.open("wb") as stdout, output.with_suffix(".log").open("wb") as stderr:
        process = subprocess.Popen(command, env=environment, stdout=stdout, stderr=stderr)
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{output.with_suffix('.log').read_text()[-2000:]}")
    return Timing(time.perf_counter() - started, usage.ru_maxrss / 1024)


@dataclass(frozen=True)
class Triage:
    started: datetime
    timing: Timing
    run: dict[str, Any]
    log: str


class Lab(ExitStack):
    def __init__(self, folder: Path, dovecot: Dovecot, repeats: int) -> None:
        super().__init__()
        self.folder, self.dovecot, self.repeats = folder, dovecot, range(repeats)
        self.now, self.numbers = datetime.now(UTC), count(1)
        self.first_triages: dict[Installation, Triage] = {}

    def new_folder(self) -> Path:
        return self.folder / str(next(self.numbers))

    def mail(self, messages: int, span: timedelta = WINDOW, ago: timedelta = timedelta()) -> list[Path]:
        folder = self.new_folder()
        return list(write_mail(folder, messages, span, self.now - ago, seed=int(folder.name)))

    @cached_property
    def recent_mail(self) -> list[Path]:
        return self.mail(1000, WINDOW - timedelta(days=1))

    @cached_property
    def fifty_thousand(self) -> tuple[Account, Installation, Triage]:
        """Returns an account with a year of mail, an installation that stored it, and its first triage.

        That takes minutes, so it runs once.
        """
        older = self.mail(49_000, timedelta(days=STORED_DAYS) - 2 * WINDOW, ago=2 * WINDOW)
        account = self.account([*older, *self.recent_mail])
        installation = self.installation(account)
        return account, installation, self.triage(installation, ALL_STORED, expecting=50_000)

    def account(self, files: Iterable[Path]) -> Account:
        account = self.dovecot.account()
        self.deliver(account, files)
        # This builds Dovecot's index, so that no timed client pays for it.
        with account.mail_program() as client:
            uids = client.search()
            for start in range(0, len(uids), 500):
                client.fetch(uids[start : start + 500], ["BODYSTRUCTURE", "RFC822.SIZE", "INTERNALDATE"])
        shutil.rmtree(account.rawlog)  # Logging every byte would slow the server.
        return account

    def deliver(self, account: Account, files: Iterable[Path]) -> None:
        for path in files:
            path.chmod(0o644)
            os.link(path, account.maildir / "cur" / path.name)

    def installation(self, *accounts: Account, like: Installation | None = None) -> Installation:
        installation = self.enter_context(Installation(self.new_folder(), like))
        installation.variables |= {"BENCH_PASSWORD": PASSWORD, "NEXO_MAIL_TIME_ZONE": "UTC"}
        for account in accounts:
            sign_in = ["--password-env=BENCH_PASSWORD", f"--ca-file={self.dovecot.ca_file}"]
            installation.run("source", "add", account.url, *sign_in)
        if not like:
            installation.run("source", "list")  # This makes the database, if adding a source has not.
            set_preferences(installation, addresses=READER, window_days=WINDOW.days)
        return installation

    def triage(self, installation: Installation, *arguments: Any, expecting: int = 0) -> Triage:
        """Runs and times one triage.

        It fails unless the briefing is whole, so that no figure comes from a run that did less.
        """
        started, output = datetime.now(UTC), installation.home / "printed.json"
        timing = timed([PROGRAM, "triage", "--format=json", *arguments], installation.environment, output)
        digest = json.loads(output.read_bytes())
        if digest["counts"]["total"] < expecting or {s["status"] for s in digest["sources"]} != {"done"}:
            raise RuntimeError(f"The briefing is incomplete: {digest['counts']}, {digest['sources']}")
        if any("verdicts stand" in notice or "set aside" in notice for notice in digest["notices"]):
            raise RuntimeError(f"The model did not finish: {digest['notices']}")
        triage = Triage(started, timing, digest["run"], output.with_suffix(".log").read_text())
        self.first_triages.setdefault(installation, triage)
        return triage


def set_preferences(installation: Installation, **values: object) -> None:
    installation.python(f"Preferences.load(); Preferences.objects.update(**{values!r})")
