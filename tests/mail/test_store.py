"""Tests how stored messages are merged, threaded, dated and told from the reader's own."""

from datetime import timedelta

import pytest
from django.utils import timezone

from apps.mail.models import Message
from tests.support.mail import ME, Inbox, by_subject, mail, mbox


def test_a_copy_that_completes_a_fragment_is_judged_afresh(triage, inbox):
    inbox.add("Lease", "", message_id="lease@t")
    assert triage()["action"] == []
    inbox.add("Lease", "Could you sign it?", message_id="lease@t")
    assert [card["text"] for card in triage()["action"]] == ["Could you sign it?"]


@pytest.mark.parametrize("message_id", ["same@tests.example", None])
def test_one_message_in_two_sources_is_one_message_with_the_fullest_text(triage, inbox, tmp_path, message_id):
    other, opening = Inbox(tmp_path / "other"), "A long opening. " * 20
    inbox.add("Plan", opening, message_id=message_id)
    other.add("[team] Plan", opening + "And the rest.", message_id=message_id)
    (merged,) = triage(inbox.path, other.path)["messages"]
    assert merged["sources"] == ["inbox", "other"]
    assert Message.objects.get().text.endswith("And the rest.")


def test_a_reused_message_id_hides_no_message(triage, inbox):
    inbox.add("Real", message_id="same@tests.example")
    inbox.add("Real", message_id="same@tests.example", sender="thief@elsewhere.example")
    assert triage()["counts"]["total"] == 2


@pytest.mark.parametrize("order", ["abc", "cba", "bca", "cab", "acb", "bac"])
def test_a_thread_is_one_in_whatever_order_it_arrives(triage, inbox, order):
    parents = {"a": {}, "b": {"replies_to": "a@t"}, "c": {"replies_to": "b@t"}}
    for name in order:
        inbox.add(name, message_id=f"{name}@t", **parents[name])
    inbox.add("unrelated")
    threads = {subject: message["thread"] for subject, message in by_subject(triage()).items()}
    assert threads["a"] == threads["b"] == threads["c"] != threads["unrelated"]


def test_the_readers_own_mail_is_not_triaged_but_a_note_to_self_is(triage, inbox):
    inbox.add("Written by me", sender=ME, to="ana@firm.example")
    inbox.add("Note to self", sender=ME, to=ME)
    (inbox.path / "Sent.mbox").write_bytes(
        mbox(mail("Filed as sent", sender="alias@reader.example", to="a@b.example"))
    )
    assert list(by_subject(triage())) == ["Note to self"]


def test_mail_with_no_date_or_one_in_the_future_is_still_in_the_briefing(cli, inbox):
    inbox.add("From the future", at=timezone.now() + timedelta(days=900))
    (inbox.path / "undated.eml").write_bytes(b"From: a@b.example\nSubject: Undated\n\nHello")
    assert set(by_subject(cli("triage", inbox.path, "--format", "json").json)) == {
        "From the future",
        "Undated",
    }
