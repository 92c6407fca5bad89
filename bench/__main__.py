"""Implements `make bench`, which measures Nexo Mail and its peers and prints a Markdown table."""

import os
import shutil
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from bench import faults, model_usage, serving, syncing
from bench.lab import Lab
from tests.support.dovecot import running_dovecot

MEASUREMENTS = {
    measure.__name__: measure
    for measure in (
        syncing.first_triage,
        syncing.first_screen,
        syncing.given_mail,
        syncing.nothing_new,
        syncing.large_window,
        syncing.large_store,
        faults.no_mail_missed,
        faults.kills,
        model_usage.model_calls,
        model_usage.tokens,
        model_usage.slots,
        serving.pages,
        serving.page_at_rest,
        serving.idle,
    )
}
COLUMNS = ["Measure", "Nexo Mail", "Reference", "Ratio", "At most", "Target"]


def main() -> None:
    parser = ArgumentParser(prog="python -m bench")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"only these, of {', '.join(MEASUREMENTS)}")
    parser.add_argument("--repeats", type=int, default=3, help="a time is the median of this many")
    options = parser.parse_args()
    if unknown := set(options.names) - set(MEASUREMENTS):
        parser.error(f"there is no measurement {', '.join(unknown)}")
    path = f"{os.environ['PATH']}:/usr/sbin"
    if missing := [name for name in ("dovecot", "mbsync", "notmuch") if not shutil.which(name, path=path)]:
        sys.exit(f"Install {', '.join(missing)}; on Debian, `apt install dovecot-imapd isync notmuch`.")
    for name in [name for name in os.environ if name.startswith(("NEXO_MAIL_", "DATABASE_URL", "REDIS_URL"))]:
        del os.environ[name]  # The developer's own model and database must stay out of it.
    show(COLUMNS)
    show(["---"] * len(COLUMNS))
    with (
        tempfile.TemporaryDirectory() as folder,
        running_dovecot() as dovecot,
        Lab(Path(folder), dovecot, max(options.repeats, 1)) as lab,
    ):
        for name in options.names or MEASUREMENTS:
            for row in MEASUREMENTS[name](lab):
                show(row.cells())


def show(cells: list[str]) -> None:
    print(f"| {' | '.join(cell.strip() for cell in cells)} |", flush=True)


main()
