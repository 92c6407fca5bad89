"""Measures triage without a model: against mbsync and notmuch, with nothing new, and at 50,000 messages."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta
from functools import cache
from mailbox import Maildir, mbox
from pathlib import Path
from statistics import median

from bench.lab import ALL_STORED, WINDOW, Lab, Row, timed
from tests.support.dovecot import PASSWORD, Account
from tests.support.installation import PROGRAM, Installation

HELD_OPEN = 2000
# This closes the old actions that the classifier found, and makes others by correcting old mail.
HOLD_OPEN = f"""
from apps.dashboard.actions import close_older
from apps.followups.reconcile import reconcile
from apps.triage.corrections import correct
close_older("received", {WINDOW.days})
others = Verdict.objects.exclude(bucket="action").order_by("message__received_at")
for verdict in others[:{10 * HELD_OPEN}:10]:
    correct(verdict.pk, "action")
reconcile()
"""
MBSYNC = """\
IMAPStore server
Host localhost
Port {port}
User {user}
Pass {password}
SSLType IMAPS
CertificateFile {ca_file}

MaildirStore disk
Inbox {folder}/mail/inbox

Channel inbox
Far :server:
Near :disk:
Sync Pull
Create Near
SyncState *
"""


@cache
def five_thousand(lab: Lab) -> tuple[Account, Installation, float]:
    account, seconds = lab.account(lab.mail(5000)), []
    for _ in lab.repeats:
        installation = lab.installation(account)
        seconds.append(lab.triage(installation, ALL_STORED, expecting=5000).timing.seconds)
    return account, installation, median(seconds)


@cache
def peers_on_five_thousand(lab: Lab) -> float:
    return median(peers_seconds(lab, five_thousand(lab)[0], 5000) for _ in lab.repeats)


def peers_seconds(lab: Lab, account: Account, messages: int) -> float:
    folder, server = lab.new_folder(), lab.dovecot
    (folder / "mail").mkdir(parents=True)
    place = {"port": server.tls_port, "ca_file": server.ca_file, "folder": folder}
    (folder / "mbsyncrc").write_text(MBSYNC.format(user=account.user, password=PASSWORD, **place))
    (folder / "notmuchrc").write_text(f"[database]\npath={folder}/mail\n")
    environment, output = {**os.environ, "NOTMUCH_CONFIG": str(folder / "notmuchrc")}, folder / "printed"
    seconds = timed(["mbsync", "--config", folder / "mbsyncrc", "inbox"], environment, output).seconds
    seconds += timed(["notmuch", "new"], environment, output).seconds
    added = re.search(r"Added (\d+) new messages", output.read_text())
    if not added or int(added[1]) < messages:
        raise RuntimeError(f"The peers did less than we did: {output.read_text()}")
    shutil.rmtree(folder)
    return seconds


def first_triage(lab: Lab) -> Iterator[Row]:
    seconds, peers = five_thousand(lab)[2], peers_on_five_thousand(lab)
    yield Row("First triage of 5,000, against mbsync and notmuch", seconds, "s", 0.25, peers)


def first_screen(lab: Lab) -> Iterator[Row]:
    """Times the last first triage from its command's start until the newest day's mail is on the page."""
    _, installation, _ = five_thousand(lab)
    triage, events = lab.first_triages[installation], installation.json("logs", 1)
    (shown,) = (event for event in events if event["type"] == "source.previewed")
    if shown["data"]["messages"] < 5000 / WINDOW.days:
        raise RuntimeError(f"The first screen had less than a day's mail: {shown}")
    seconds = (datetime.fromisoformat(shown["at"]) - triage.started).total_seconds()
    yield Row("A first screen, against that whole triage", seconds, "s", 0.2, triage.timing.seconds)


def given_mail(lab: Lab) -> Iterator[Row]:
    """Serves the received mail of the paths in BENCH_MAIL as one inbox."""
    paths = [Path(path) for path in os.environ.get("BENCH_MAIL", "").split()]
    files = [file for path in paths for file in received_files(path, lab.new_folder())]
    if not files:
        return
    account, everything = lab.account(files), "--since=1980-01-01"
    least = int(0.95 * len(files))  # Copies of one message count once.
    triages = (lab.triage(lab.installation(account), everything, expecting=least) for _ in lab.repeats)
    seconds = median(triage.timing.seconds for triage in triages)
    peers = median(peers_seconds(lab, account, least) for _ in lab.repeats)
    yield Row(f"First triage of {len(files):,} given messages, against the peers", seconds, "s", 0.25, peers)


def received_files(path: Path, folder: Path) -> Iterator[Path]:
    """Copies the messages of a Maildir, or of a labelled folder's inbox.mbox, to files in the folder."""
    folder.mkdir()
    is_maildir = (path / "cur").is_dir()
    with closing(Maildir(path) if is_maildir else mbox(path / "inbox.mbox", create=False)) as box:
        for number, key in enumerate(box.keys()):
            (file := folder / f"{number}.{folder.name}.given:2,").write_bytes(box.get_bytes(key))
            yield file


def nothing_new(lab: Lab) -> Iterator[Row]:
    account, installation, _ = five_thousand(lab)
    idle = [PROGRAM, "source", "list"], installation.environment, installation.home / "sources"
    start_up = median(timed(*idle).seconds for _ in range(5))
    again = median(lab.triage(installation, ALL_STORED, expecting=5000).timing.seconds for _ in range(5))
    measure = "Nothing new, start-up aside, against the peers' first run"
    yield Row(measure, again - start_up, "s", 0.015, peers_on_five_thousand(lab))
    account.rawlog.mkdir()
    account.deliver()
    lab.triage(installation, ALL_STORED)
    fetches = sum("BODY" in command for session in account.take_sessions() for command in session)
    yield Row("Nothing new: requests for a body", fetches, "", 0)


def large_window(lab: Lab) -> Iterator[Row]:
    timing = lab.fifty_thousand[2].timing
    yield Row("50,000 in the window, against 5,000", timing.seconds, "s", 11, five_thousand(lab)[2])
    yield Row("50,000 in the window: largest process", timing.megabytes, "MB", 400)


def large_store(lab: Lab) -> Iterator[Row]:
    """Measures a triage of 20 new messages on 50,000 stored, against the same on 1,000.

    A digest lists every open request, however old.
    """
    small_account = lab.account(lab.recent_mail)
    small = lab.installation(small_account)
    large_account, stored, _ = lab.fifty_thousand
    corrected = lab.installation(like=stored)
    corrected.python(HOLD_OPEN)
    seconds: dict[Installation, list[float]] = {small: [], corrected: []}
    lab.triage(small, expecting=1000)
    lab.triage(corrected, expecting=1000 + HELD_OPEN)
    for _ in lab.repeats:
        news = lab.mail(20, timedelta(hours=1))
        for account in (small_account, large_account):
            lab.deliver(account, news)
        for installation, times in seconds.items():
            times.append(lab.triage(installation, expecting=1020).timing.seconds)
    measure = f"20 new on 50,000 stored, {HELD_OPEN:,} old actions held open by corrections, against on 1,000"
    yield Row(measure, median(seconds[corrected]), "s", 2, median(seconds[small]))
