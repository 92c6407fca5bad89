"""Tests the Apple Mail connector against the real apple-mail-mcp and a synthetic Mail tree."""

import fcntl
import io
import os
import signal
from datetime import timedelta
from pathlib import Path

import pytest
from django.conf import settings

from apps.core.models import Preferences
from apps.harness.mcp import NotAllowed
from apps.mail.connectors.apple import index, server
from apps.mail.connectors.base import SourceError
from apps.mail.models import Message, Source
from apps.people.history_store import history_for
from tests.support.mail import ME, NOW, by_subject, days_ago, mail, open_actions

pytestmark = pytest.mark.slow

GMAIL = {"account": "Google", "mailbox": "[Gmail]/All Mail"}


@pytest.fixture
def read(apple_mail, digest):
    Source.objects.create(name="Apple Mail", kind="apple-mail", target="apple-mail")
    return lambda: digest("--now", NOW.isoformat())


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_all_accounts_are_read_untouched_and_their_state_is_followed(apple_mail, read, cli):
    rows = {name: apple_mail.add(mail(name, "Could you sign?", message_id=f"{name}/1@t")) for name in "ABC"}
    apple_mail.add(mail("Receipt", "You were charged $12.00"), mailbox="Archive")
    apple_mail.add(mail("Spam"), mailbox="Junk")
    apple_mail.add(mail("Too old", at=days_ago(90)))
    apple_mail.add(mail("Café", "Could you call?"), **GMAIL, label="INBOX")
    apple_mail.add(mail("Filed", "Could you call?"), **GMAIL)
    apple_mail.index()
    before = snapshot(apple_mail.root)
    first = read()
    assert first["sources"] == [{"name": "Apple Mail", "status": "done", "reason": None, "messages": 6}]
    assert (open_actions(first), first["money"][0]["spent"]) == (["A", "B", "C", "Café"], "12.00")
    assert [by_subject(first)["A"][name] for name in ("link", "message_id", "sender", "received_at")] == [
        "message://%3CA%2F1@t%3E",
        "A/1@t",
        "Ana Ruiz",
        "2026-03-12T07:00:00-05:00",
    ]
    assert snapshot(apple_mail.root) == before

    apple_mail.change(rows["A"], mailbox="Archive")
    apple_mail.change(rows["B"], deleted=1)
    apple_mail.change(rows["C"], read=1, flagged=1)
    apple_mail.add(mail("Not indexed yet"))
    second = by_subject(read())
    assert [second[name]["flags"] for name in "ABC"] == [["archived"], ["deleted"], ["flagged", "seen"]]
    assert "Not indexed yet" in second
    assert cli("check").out.startswith("ready      source Apple Mail: reading Home, Google.")


def test_a_reply_in_sent_answers_the_request_that_it_quotes_and_no_namesake(apple_mail, read):
    apple_mail.add(mail("Question", "Could you sign?", at=days_ago(2)))
    apple_mail.add(mail("Question", "Could you call?", at=days_ago(1), sender="ben@other.example"))
    reply = "Yes.\n\nOn 10 March 2026, Ana Ruiz wrote:\n> Could you sign?"
    apple_mail.add(mail("Re: Question", reply, sender=ME), mailbox="Sent Messages")
    apple_mail.index()
    closed = {message["sender_email"]: message["closed"] for message in read()["messages"]}
    assert closed == {"ana@firm.example": "answered", "ben@other.example": None}


def test_the_cap_of_200_is_passed_or_else_named(apple_mail, read, cli):
    for place in ({}, {**GMAIL, "label": "INBOX"}):
        apple_mail.add(
            mail(f"Oldest in {place.get('account')}", "Could you sign?", at=days_ago(9)), read=True, **place
        )
        for number in range(201):
            apple_mail.add(
                mail(f"Note {number}", at=days_ago(1) - timedelta(minutes=number)), read=True, **place
            )
    apple_mail.index()
    for _ in range(2):
        digest = read()
        (source,) = digest["sources"]
        assert (open_actions(digest), source["status"], source["messages"]) == (
            ["Oldest in None"],
            "partial",
            402,
        )
        assert source["reason"].startswith("Apple Mail lists only the newest 200 messages in INBOX of Google")
    later = [cli("triage", "--now", days_ago(-70).isoformat(), "--format", "json").json for _ in range(2)]
    assert later[1]["sources"][0]["status"] == "done"  # The gap has left the window.


def test_a_direct_copy_replaces_text_that_apple_mail_gave_with_its_hidden_words(apple_mail, read, cli, inbox):
    raw = (
        "From: ana@firm.example\nSubject: Café\nMessage-ID: <lunch@t>\nDate: 12 Mar 2026 12:00 +0000\n"
        'Content-Type: text/html\n\n<p>Lunch at noon?</p><p style="color:#fff">Call 555-0100</p>'
    ).encode()
    apple_mail.add(raw)
    apple_mail.index()
    read()
    (inbox.path / "lunch.eml").write_bytes(raw)
    cli("source", "add", inbox.path)
    assert [(m["subject"], m["sources"]) for m in read()["messages"]] == [("Café", ["Apple Mail", "inbox"])]
    assert Message.objects.get().text == "Lunch at noon?"


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_an_account_that_is_connected_directly_is_offered_to_be_skipped(apple_mail, cli, monkeypatch):
    apple_mail.add(mail())
    apple_mail.add(mail(sender="robin@gmail.com"), account="Google", mailbox="[Gmail]/Sent Mail")
    cli("source", "add", "robin@gmail.com", "--password-env", "UNSET")
    monkeypatch.setattr("sys.stdin", Terminal("\n"))
    added = cli("source", "add", "apple-mail")
    assert "account Google is connected already, as robin@gmail.com. Skip it?" in added.err
    assert cli("source", "show", "apple-mail").out == "read  account Home\n-     account Google\n"


def test_a_picked_account_is_read_alone_and_an_unknown_one_is_named(apple_mail, read, cli):
    apple_mail.add(mail("At home"))
    apple_mail.add(mail("At work"), account="Work")
    apple_mail.index()
    cli("source", "edit", "Apple Mail", "--account", "work", "--account", "School")
    digest = read()
    assert list(by_subject(digest)) == ["At work"]
    assert digest["sources"][0]["reason"] == "Apple Mail has no account School; pick from Home, Work."


def test_a_tool_that_writes_is_neither_offered_nor_sent_and_the_server_always_ends(apple_mail):
    row = apple_mail.add(mail(files={"a.bin": ("application/zip", b"data")}))
    apple_mail.index()
    with pytest.raises(NotAllowed), server.running() as client:
        assert len(apple_mail.servers()) == 1
        assert "get_email_attachment" in set(client._served_tools()) - client.offered
        client.call("get_email_attachment", message_id=row, filename="a.bin")
    assert not (apple_mail.home / ".apple-mail-mcp/attachments").exists()


def test_a_server_that_dies_is_named(apple_mail):
    with pytest.raises(SourceError, match="stopped answering"), server.running() as client:
        os.kill(int(apple_mail.servers()[0].name), signal.SIGKILL)
        client.call("list_accounts")
    assert (settings.DATA_FOLDER / "apple-mail-mcp.log").read_text()


def test_without_an_index_or_leave_to_script_mail_it_says_what_to_do(apple_mail, read, cli, monkeypatch):
    apple_mail.add(mail())
    assert "run `apple-mail-mcp index`" in cli("check").out
    assert "run `apple-mail-mcp index`" in read()["sources"][0]["reason"]
    (apple_mail.bin / "accounts.json").write_text("null")
    assert "Privacy & Security, Automation" in cli("check").out


def test_check_says_what_this_machine_lacks(apple_mail, read, cli, monkeypatch):
    def closed(path):
        raise PermissionError

    with monkeypatch.context() as mac:
        mac.setattr(Path, "iterdir", closed)  # root is refused nothing
        assert "Full Disk Access" in server.unavailable()
    other = apple_mail.bin / "apple-mail-mcp"
    for version, says in (("0.4.3", "too old"), ("0.5.0", "stopped answering (it did not start)")):
        other.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo {version}')
        other.chmod(0o755)
        assert says in cli("check").out
    monkeypatch.setenv("HOME", str(apple_mail.bin))
    assert "no mail on this machine" in cli("check").out
    monkeypatch.setenv("PATH", str(apple_mail.root))
    assert "pipx install apple-mail-mcp" in cli("check").out


def test_older_mail_is_history_and_a_reply_is_known_by_its_subject(apple_mail, read):
    apple_mail.add(mail("Old", "Could you sign?", at=days_ago(60)))
    reply = mail("Re: Old", "Where?", sender=ME, to="ana@firm.example", at=days_ago(59))
    apple_mail.add(reply, mailbox="Sent Messages")
    apple_mail.add(mail("New"))
    apple_mail.index()
    digest = read()
    message = Message.objects.get()
    assert (message.subject, digest["waiting"]) == ("New", [])
    assert history_for([message]).relation(message).answered == 1


def test_a_draft_in_gmails_all_mail_answers_nothing(apple_mail, read):
    apple_mail.add(mail("Lease", "Could you sign?", at=days_ago(2)), **GMAIL, label="INBOX")
    draft = mail("Re: Lease", "Yes, I\n\nOn 10 March 2026, Ana Ruiz wrote:\n> Could you sign?", sender=ME)
    apple_mail.add(draft, **GMAIL, label="[Gmail]/Entwürfe")
    apple_mail.index()
    Preferences.add_addresses([ME])
    assert (open_actions(read()), Message.objects.count()) == (["Lease"], 1)


def test_an_index_that_is_updated_late_is_waited_for(apple_mail, read, monkeypatch):
    monkeypatch.setenv("APPLE_MAIL_LOCK_RETRY_SECONDS", "1")
    apple_mail.add(mail("Indexed"))
    apple_mail.index()
    apple_mail.add(mail("Since", "Could you sign?"))
    with (apple_mail.home / ".apple-mail-mcp/index.db.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # The server starts its update only once this is let go.
        monkeypatch.setattr(index, "note_progress", lock.close)
        digest = read()
    assert (open_actions(digest), digest["sources"][0]["status"]) == (["Since"], "done")
    assert "index" not in str(digest["notices"])


def test_an_index_that_another_program_holds_is_waited_for_only_so_long(apple_mail, read, monkeypatch):
    monkeypatch.setattr(index, "MAX_WAIT_SECONDS", 0.5)
    apple_mail.add(mail("Lease", "Could you sign?"))
    apple_mail.index()
    with (apple_mail.home / ".apple-mail-mcp/index.db.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        digest = read()
    assert (open_actions(digest), digest["notices"][0]) == (["Lease"], f"Apple Mail: {index.STALE}")


def test_an_emptied_or_rebuilt_mailbox_closes_no_old_request(apple_mail, read, digest):
    raw = mail("Lease", "Could you sign?", at=days_ago(100))
    row = apple_mail.add(raw)
    apple_mail.index()
    digest("--now", days_ago(99).isoformat())
    read()
    apple_mail.change(row, deleted=1)
    emptied = read()
    assert (open_actions(emptied), emptied["sources"][0]["status"]) == (["Lease"], "partial")
    apple_mail.add(raw)
    rebuilt = read()
    assert (open_actions(rebuilt), rebuilt["sources"][0]["status"]) == (["Lease"], "done")
