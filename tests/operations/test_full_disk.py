"""Tests that a full disk fails a run and damages nothing. A file size limit stands in for it."""

import json
import resource
import sqlite3
import subprocess
import zlib
from contextlib import closing
from logging import makeLogRecord

import pytest

from apps.core.errors import disk_full_message
from nexo_mail.log import LogFile
from tests.support.installation import PROGRAM, Installation
from tests.support.mail import NOW

pytestmark = pytest.mark.slow

REPLAY = ("triage", "--now", NOW.isoformat())


def refused(installation, *arguments, room):
    """The last line of a command that can write no file past `room` bytes."""
    done = subprocess.run(
        [PROGRAM, *arguments],
        env=installation.environment,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stdout, "Traceback" in done.stderr) == (1, "", False), done.stderr
    return done.stderr.splitlines()[-1]


def test_a_full_disk_fails_the_run_and_damages_nothing(template_home, inbox, tmp_path):
    installation = Installation(tmp_path / "home", template_home)
    installation.variables["NEXO_MAIL_LEASE_SECONDS"] = "2"  # a run may be unable to store that it failed
    inbox.add("Plan", "Could you review the plan?")
    briefing = installation.json(*REPLAY, inbox.path)
    inbox.fill(20, text="Thanks.\n\nOn Monday, Robin wrote:\n" + "> Some earlier news.\n" * 4000)

    for room in (0, 1_000_000):  # before the run, and in the middle of it
        assert f"The disk that holds {installation.home} is full" in refused(installation, *REPLAY, room=room)

    with closing(sqlite3.connect(installation.home / "nexo-mail.sqlite3")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        ((digest,),) = database.execute("SELECT compressed FROM runs_artifact WHERE name = 'digest.json'")
    assert json.loads(zlib.decompress(digest)) == briefing
    after = installation.json(*REPLAY)
    assert (after["run"]["id"], after["run"]["status"], after["counts"]["total"]) == (3, "done", 21)


def test_a_data_folder_that_cannot_be_started_is_named(tmp_path):
    assert f"{tmp_path} cannot be written (File too large)" in refused(Installation(tmp_path), "runs", room=0)


def test_a_full_database_is_told_from_other_faults():
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("PRAGMA max_page_count=1")
        with pytest.raises(sqlite3.OperationalError) as full:
            database.execute("CREATE TABLE mail (text)")
        with pytest.raises(sqlite3.OperationalError) as other:
            database.execute("SELECT text FROM mail")
    assert "is full; make room" in disk_full_message(full.value)
    assert disk_full_message(other.value) is None


def test_a_log_that_cannot_be_opened_raises_nothing_and_recovers(tmp_path):
    log = LogFile(tmp_path / "later" / "log", delay=True)
    log.emit(makeLogRecord({"msg": "Lost"}))
    (tmp_path / "later").mkdir()
    log.emit(makeLogRecord({"msg": "Kept"}))
    log.close()
    assert (tmp_path / "later" / "log").read_text() == "Kept\n"
