"""Tests upgrading an earlier release's data (commit cc2c480), which write_release_data.py wrote."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.installation import Installation
from tests.support.mail import NOW, by_subject, open_actions

pytestmark = pytest.mark.slow

BACKUP = Path(__file__).with_name("release-cc2c480.zip")


@pytest.fixture(params=["data folder", "backup"])
def released(request, tmp_path, inbox):
    (home := tmp_path / "home").mkdir()
    with Installation(home) as installed, zipfile.ZipFile(BACKUP) as backup:
        if request.param == "backup":
            installed.run("restore", BACKUP)
        else:
            (home / "nexo-mail.sqlite3").write_bytes(backup.read("database"))
            (home / "secret-key").write_text(json.loads(backup.read("manifest.json"))["secret_key"])
        inbox.add("New")
        installed.python(f"Source.objects.update(target={str(inbox.path)!r})")
        yield installed


def test_it_is_sorted_again_once_and_keeps_all_that_the_reader_did(released):
    before = (
        "print(*sorted(Verdict.objects.filter(bucket='action').values_list('message__subject', flat=True)))"
    )
    assert "Old appeal" in released.python(before)

    digest = released.json("triage", "--now", NOW.isoformat())
    found = by_subject(digest)
    assert open_actions(digest) == ["By a model", "Old request"]
    assert "Old appeal" not in found
    (dollars,) = digest["money"]
    assert (dollars["due"], dollars["spent"]) == ("0.00", "22.00")
    assert (found["Deal"]["payment"], found["Excluded receipt"]["payment"]) == (None, None)
    assert (found["Corrected"]["bucket"], found["Corrected"]["decided_by"]) == ("noise", "correction")
    assert (found["Muted"]["bucket"], found["Muted"]["decided_by"]) == ("noise", "rule")
    assert (found["Snoozed appeal"]["bucket"], found["Snoozed appeal"]["closed"]) == ("action", "snoozed")
    assert found["Done request"]["closed"] == "done"
    assert (found["By a model"]["summary"], found["By a model"]["decided_by"]) == ("Move the boat.", "model")
    assert [item["subject"] for item in digest["waiting"]] == ["My question"]
    assert (
        released.python("print(Transaction.objects.get(first_message__subject='Old receipt').amount)") == "14"
    )

    assert {**released.json("triage", "--now", NOW.isoformat()), "run": None} == {**digest, "run": None}
    assert released.python("print(Run.objects.filter(events__type='verdicts.renewed').count())") == "1"


def test_a_bridge_keeps_accepting_its_certificate_and_the_last_sync_is_known(tmp_path):
    (home := tmp_path / "home").mkdir()
    with zipfile.ZipFile(BACKUP) as backup:
        (home / "nexo-mail.sqlite3").write_bytes(backup.read("database"))
    sources = {
        "imap://robin@proton.me@127.0.0.1:1143": {},
        "imap://robin@[::1]:1143": {"folders": ["inbox"]},
        "imap://robin@localhost:1143": {"ca_file": "/cert.pem"},
        "imaps://robin@localhost:993": {},
        "imap://robin@mail.example:143": {},
    }
    with closing(sqlite3.connect(home / "nexo-mail.sqlite3")) as database, database:
        database.executemany(
            "insert into mail_source (name, target, options, kind, enabled, cursor, refusal, worker, "
            "encrypted_secret, secret_variable) values (?1, ?1, ?2, 'imap', 1, '{}', '', '', '', '')",
            [(target, json.dumps(options)) for target, options in sources.items()],
        )
    with Installation(home) as installed:
        installed.run("source", "list")
        facts = "('accept_any_certificate' in s.options, bool(s.synced_at))"
        printed = installed.python(f"print([{facts} for s in Source.objects.all()])")
    assert printed == str([(False, True), *[(True, False)] * 2, *[(False, False)] * 3])
