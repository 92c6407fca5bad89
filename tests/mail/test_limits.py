"""Tests the size, nesting and time limits on parsing, with full-size mail."""

import json
import mailbox
import resource
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from apps.mail.connectors.files import formats
from apps.mail.reading import limits
from apps.mail.reading.parse import parse
from tests.support.dovecot import PASSWORD
from tests.support.installation import PROGRAM, Installation
from tests.support.mail import invitation, mail, mbox, pdf, recent

pytestmark = pytest.mark.slow

GIGABYTE = 1_000_000_000
REASONS = {
    "Huge": limits.TOO_LONG,
    "Deep": limits.TOO_DEEP,
    "Wordy": limits.SUBJECT_TOO_LONG,
    "Thick": "Only the start of a long PDF was read",
    "Restless": limits.TOO_FREQUENT,
    "Ordinary": "",
}


def excessive_mail():
    levels = "".join(f"Content-Type: multipart/mixed; boundary=b{n}x\n\n--b{n}x\n" for n in range(1000))
    every_second = invitation(f":{datetime.now(UTC):%Y%m%dT%H%M%SZ}\nRRULE:FREQ=SECONDLY")
    yield recent("Huge") + (b"report " * 142 + b"ends.\n") * 200_000
    yield recent("Deep").partition(b"Content-Type")[0] + levels.encode()
    yield recent("Wordy").replace(b"Wordy", b"Wordy" + b" word" * 200_000)
    yield recent("Thick", files={"book.pdf": ("application/pdf", pdf(*range(10_000)))})
    yield recent("Restless", calendar=every_second)
    yield recent("Ordinary", "Could you review the plan?")


def cap_memory():
    if sys.platform == "linux":  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (GIGABYTE, GIGABYTE))


def test_excessive_mail_is_cut_short_with_a_reason_in_a_gigabyte(template_home, dovecot, tmp_path):
    account, path = dovecot.account(), tmp_path / "inbox.mbox"
    mailbox.Maildir(account.maildir)
    for number, raw in enumerate(excessive_mail()):
        (account.maildir / "new" / str(number)).write_bytes(raw)
    account.deliver()  # hands the files to Dovecot's user
    path.write_bytes(mbox(*excessive_mail()))
    installation = Installation(tmp_path / "home", template_home)
    installation.variables["PASSWORD"] = PASSWORD
    sources = [[account.url, "--password-env=PASSWORD", f"--ca-file={dovecot.ca_file}"], [str(path)]]
    installation.python(  # in one process, as each takes seconds to start
        "from django.core.management import call_command\n"
        f"for source in {sources}: call_command('source', 'add', *source)"
    )

    command = [PROGRAM, "triage", "--format=json"]
    done = subprocess.run(
        command, env=installation.environment, preexec_fn=cap_memory, capture_output=True, text=True
    )
    path.unlink()  # pytest would keep it

    assert done.returncode == 0, done.stderr
    digest = json.loads(done.stdout)
    assert [(source["status"], source["messages"]) for source in digest["sources"]] == [("done", 6)] * 2
    for message in digest["messages"]:
        reason = REASONS[message["subject"].split()[0]]
        assert (message["left_out"] or "").partition(";")[0] == reason
        assert reason in done.stderr
    assert "Ordinary" in [card["title"] for card in digest["action"]]
    assert len({entry["start"][:10] for entry in digest["schedule"]}) == 3


@pytest.mark.parametrize(
    ("raw", "reason"),
    [
        (b"Subject: " + b"a" * 1000 + b"\n\nText", ""),
        (b"Subject: " + b"a" * 1001 + b"\n\nText", limits.SUBJECT_TOO_LONG),
        (b"Subject:" + b" =?utf-8?q?=F0=9F=98=80?=\n" * 500 + b"\nText", limits.SUBJECT_TOO_LONG),
        (b"Subject: Hi\nX-Padding: " + b"a" * 3_000_000 + b"\n\nText", limits.HEADERS_TOO_LONG),
        (b"Subject: Hi\n\nText" + b"\n" * 20_000_000, limits.TOO_LONG),
        (mail(calendar=invitation(":20260316T150000Z\nRRULE:FREQ=DAILY")), ""),
        (mail(calendar=invitation(":20260316T150000Z" + "\nCOMMENT:Padding" * 10_000)), limits.TOO_LONG),
    ],
    ids=[
        "longest subject",
        "long subject",
        "encoded subject",
        "headers",
        "lines",
        "daily event",
        "long calendar",
    ],
)
def test_what_is_cut_is_said(raw, reason):
    assert parse(raw).left_out.partition(";")[0] == reason


@pytest.mark.parametrize("block_bytes", range(60, 66))
def test_an_mbox_splits_the_same_wherever_a_block_ends(block_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "BLOCK_BYTES", block_bytes)
    stored = b"Subject: Hi\n\n>From here\n>>From there\nFrom now on\nSent From a@b.example\n"
    (path := tmp_path / "inbox.mbox").write_bytes(mbox(*[stored] * 20))
    read = b"Subject: Hi\n\nFrom here\n>From there\nFrom now on\nSent From a@b.example\n\n"
    assert list(formats.messages_in(path)) == [read] * 20
