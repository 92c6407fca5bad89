"""Tests the connector for mail files: their formats, faults, flags and later runs."""

import codecs
import mailbox
import re

import pytest

from apps.mail.models import Message, Source
from tests.support.mail import NOW, Inbox, by_subject, days_ago, mail, mbox


def emlx(raw):
    return b"%d   \n%s" % (len(raw), raw) + b'<?xml version="1.0"?>\n<plist version="1.0"><dict/></plist>\n'


def snapshot(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()
    }


def test_every_format_is_found_in_a_folder_and_left_untouched(triage, inbox):
    root = inbox.path
    (root / "a.MBOX").write_bytes(mbox(mail("mbox one"), mail("mbox two")))
    (root / "Thunderbird").write_bytes(mbox(mail("no suffix")))
    (root / "b.EML").write_bytes(mail("eml"))
    (root / "101.emlx").write_bytes(emlx(mail("emlx")))
    (root / "102.partial.emlx").write_bytes(emlx(mail("partial emlx")))
    (root / "notes.txt").write_text("Not mail.")
    maildir = mailbox.Maildir(root / "maildir")
    maildir.add(mail("maildir"))
    maildir.add_folder("Trash").add(mail("deleted"))
    (root / "maildir" / "tmp" / "half.eml").write_bytes(mail("half written"))
    before = snapshot(root)
    digest = triage()
    assert set(by_subject(digest)) == {
        "mbox one",
        "mbox two",
        "no suffix",
        "eml",
        "emlx",
        "partial emlx",
        "maildir",
    }
    assert digest["sources"] == [{"name": "inbox", "status": "done", "reason": None, "messages": 7}]
    assert Message.objects.get(subject="emlx").text == "Just some news."
    assert snapshot(root) == before


@pytest.mark.parametrize(
    "save", [lambda data: data, lambda data: codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n")]
)
def test_show_prints_an_mbox_as_it_is_read_and_stores_nothing(cli, tmp_path, save):
    path = tmp_path / "box.mbox"
    first = mail("One", "Hi.\n\nFrom here on, it is text.\n>From escaped.", message_id="one@tests.example")
    path.write_bytes(save(mbox(first, mail("Two"))))
    shown = cli("show", path, "--format", "json").json
    assert shown[0] == {
        "file": str(path),
        "message_id": "one@tests.example",
        "subject": "One",
        "sender_email": "ana@firm.example",
        "received_at": "2026-03-12T07:00:00-05:00",
        "text": "Hi.\n\nFrom here on, it is text.\nFrom escaped.",
        "quoted": "",
        "signature": "",
        "calendar": None,
        "markup": [],
        "left_out": None,
    }
    assert [message["subject"] for message in shown] == ["One", "Two"]
    assert not Message.objects.exists()


def test_an_mbox_is_found_whatever_it_or_its_folder_is_called(triage, inbox):
    (inbox.path / "new").mkdir()
    for name in ("new/box.mbox", "new/box", "INBOX.Work"):
        (inbox.path / name).write_bytes(mbox(mail(), mail()))
    (inbox.path / "letter.txt").write_text("From me to you: no mailbox")
    assert triage()["counts"]["total"] == 6


def test_a_broken_subject_and_charset_cost_no_message(triage, tmp_path):
    broken = b"Subject: =?x-what?B?%%%?=\nContent-Type: text/plain; charset=x-what\n\n\xff\xfe!\n"
    (tmp_path / "box.mbox").write_bytes(mbox(mail(), broken, mail()))
    assert triage(tmp_path / "box.mbox")["counts"]["total"] == 3


def test_an_unreadable_file_is_named_each_run_and_costs_no_other(triage, inbox):
    inbox.add("Fine")
    (inbox.path / "junk.eml").write_bytes(b"\x00\x01 no headers")
    (inbox.path / "gone.eml").symlink_to("nowhere")
    for _ in range(2):
        digest = triage()
        assert list(by_subject(digest)) == ["Fine"]
        assert digest["sources"][0]["status"] == "partial"
        assert "gone.eml cannot be opened" in digest["sources"][0]["reason"]
        assert "1 more could not be read" in digest["sources"][0]["reason"]


def test_a_later_run_takes_only_what_is_new_and_a_wider_window_takes_the_rest(cli, triage, tmp_path):
    path, old, first = tmp_path / "box.mbox", mail("Old", at=days_ago(60)), mail("First")
    path.write_bytes(mbox(old, first))
    first_id = triage(path)["messages"][0]["id"]
    path.write_bytes(mbox(old, first, mail("Second")))
    assert by_subject(triage(path))["First"]["id"] == first_id
    assert Message.objects.count() == 2
    wider = cli("triage", path, "--now", NOW.isoformat(), "--since", "2026-01-01", "--format", "json").json
    assert set(by_subject(wider)) == {"Old", "First", "Second"}


def test_paths_are_the_only_sources_of_their_run_and_stay_for_later_ones(cli, triage, inbox, tmp_path):
    other = Inbox(tmp_path / "other")
    inbox.add("Here")
    other.add("There")
    triage()
    assert list(by_subject(triage(other.path))) == ["There"]
    assert cli("triage", "--now", NOW.isoformat(), "--format", "json").json["counts"]["total"] == 2
    assert cli("source", "remove", "other").status == 0
    assert [Source.objects.get().name, Message.objects.get().subject] == ["inbox", "Here"]


def test_a_maildirs_flags_are_followed(triage, inbox):
    mailbox.Maildir(inbox.path / "box").add(mail("Lease", "Could you sign it?"))
    assert len(triage()["action"]) == 1
    (file,) = (inbox.path / "box/new").iterdir()
    file.rename(inbox.path / "box/cur" / f"{file.name}:2,ST")
    assert [(m["flags"], m["closed"]) for m in triage()["messages"]] == [(["deleted", "seen"], "done")]


def test_an_export_with_only_old_mail_says_how_to_read_it(triage, inbox):
    inbox.add("Old", at=days_ago(300))
    for _ in range(2):
        (notice,) = (each for each in triage()["notices"] if "only mail from before" in each)
    digest = triage("--since", re.search(r"--since (\S+)`", notice)[1])
    assert (digest["counts"]["total"], notice in digest["notices"]) == (1, False)
