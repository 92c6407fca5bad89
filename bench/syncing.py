"""Triage without a model: against mbsync and notmuch, with nothing new, and at 50,000 messages."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from statistics import median
from xml.etree import ElementTree

from bench.lab import ALL_STORED, WINDOW, Lab, Row, timed
from tests.support.dovecot import PASSWORD, Account
from tests.support.installation import PROGRAM, Installation

HISTORIES = 60
HELD_OPEN = 2000
# Closes the old actions that the classifier found, and makes others by correcting old mail.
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


def peers_seconds(lab: Lab, account: Account) -> float:
    folder, server = lab.new_folder(), lab.dovecot
    (folder / "mail").mkdir(parents=True)
    place = {"port": server.tls_port, "ca_file": server.ca_file, "folder": folder}
    (folder / "mbsyncrc").write_text(MBSYNC.format(user=account.user, password=PASSWORD, **place))
    (folder / "notmuchrc").write_text(f"[database]\npath={folder}/mail\n")
    environment, output = {**os.environ, "NOTMUCH_CONFIG": str(folder / "notmuchrc")}, folder / "printed"
    seconds = timed(["mbsync", "--config", folder / "mbsyncrc", "inbox"], environment, output).seconds
    seconds += timed(["notmuch", "new"], environment, output).seconds
    if "Added 5000 new messages" not in output.read_text():
        raise RuntimeError(f"The peers did less than we did: {output.read_text()}")
    shutil.rmtree(folder)
    return seconds


def first_triage(lab: Lab) -> Iterator[Row]:
    account, _, seconds = five_thousand(lab)
    peers = median(peers_seconds(lab, account) for _ in lab.repeats)
    yield Row("First triage of 5,000, against mbsync and notmuch", seconds, "s", 0.35, peers)


def nothing_new(lab: Lab) -> Iterator[Row]:
    account, installation, first = five_thousand(lab)
    idle = [PROGRAM, "source", "list"], installation.environment, installation.home / "sources"
    start_up = median(timed(*idle).seconds for _ in lab.repeats)
    again = median(lab.triage(installation, ALL_STORED, expecting=5000).timing.seconds for _ in lab.repeats)
    yield Row("Nothing new, against the first, start-up aside", again - start_up, "s", 0.1, first - start_up)
    account.rawlog.mkdir()
    account.deliver()
    lab.triage(installation, ALL_STORED)
    fetches = sum("BODY" in command for session in account.take_sessions() for command in session)
    yield Row("Nothing new: requests for a body", fetches, "", 0)


def large_window(lab: Lab) -> Iterator[Row]:
    timing = lab.fifty_thousand[2].timing
    yield Row("50,000 in the window, against 5,000", timing.seconds, "s", 11, five_thousand(lab)[2])
    yield Row("50,000 in the window: largest process", timing.megabytes, "MB", 500)


def large_store(lab: Lab) -> Iterator[Row]:
    """A digest lists every open request, however old."""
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


def no_mail_missed(lab: Lab) -> Iterator[Row]:
    """Runs the tests' random histories of a mailbox, many more of them and longer."""
    report = lab.folder / "histories.xml"
    subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "tests/mail/test_random_histories.py",
            "-n2",
            f"--junitxml={report}",
        ],
        env=os.environ | {"CI": "true", "TEST_HISTORIES": str(HISTORIES), "TEST_HISTORY_STEPS": "100"},
        stdout=sys.stderr,
        check=False,
    )
    passed = sum(len(case) == 0 for case in ElementTree.parse(report).iter("testcase"))
    yield Row(
        f"Of {HISTORIES} random histories, those that lose or close a request", HISTORIES - passed, "", 0
    )
