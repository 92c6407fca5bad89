"""Tests the reader's history with senders and lists, and its effect on verdicts."""

import shutil
from datetime import timedelta

import pytest
from django.utils import timezone

from apps.followups.marks import mark
from apps.mail.models import Envelope, Message
from apps.people.history_store import history_for
from apps.people.models import Correspondent
from apps.people.tags import answered_tags, tags_of
from apps.triage.models import SentMailNote, Verdict
from tests.support.hey import ANA, ROBIN, entry
from tests.support.mail import ME, NOW, Inbox, by_subject, days_ago, mail, open_actions

LIST = {"List-Id": "<dev.lists.example>", "List-Post": "<mailto:dev@lists.example>", "Cc": ME}
CHANGE = (
    "The old call could sleep while it held the lock. Use the plain one.\n\nSigned-off-by: K <k@k.example>"
)


def relation_to(subject):
    message = Message.objects.get(subject=subject)
    return history_for([message]).relation(message)


def post(inbox, subject, days, **parts):
    parts = {"sender": "Kim Lee <kim@chips.example>", "to": "dev@lists.example", "headers": LIST, **parts}
    inbox.add(subject, CHANGE, at=days_ago(days), **parts)


def maintain(inbox, own, other):
    """Weeks before the window, the reader answers the patches to one subsystem, and not those to another."""
    for number in range(6):
        subject = f"[PATCH] {own}: fix case {number}"
        post(inbox, subject, 80 - number, message_id=f"{number}@own")
        post(inbox, f"[PATCH] {other}: fix case {number}", 80 - number)
        reply = {"sender": ME, "to": "kim@chips.example, dev@lists.example", "replies_to": f"{number}@own"}
        inbox.add(f"Re: {subject}", "Could you add a test?", at=days_ago(79.5 - number), **reply)


@pytest.mark.parametrize(("own", "other"), [("audio", "video"), ("video", "audio")])
def test_the_tag_that_the_reader_answers_is_theirs_and_history_opens_nothing(triage, inbox, own, other):
    maintain(inbox, own, other)
    for tag in (own, other):
        post(inbox, f"[PATCH] {tag}: drop a lock", 1, sender="Lou Park <lou@else.example>")
    digest = triage()
    assert {subject: message["bucket"] for subject, message in by_subject(digest).items()} == {
        f"[PATCH] {own}: drop a lock": "action",
        f"[PATCH] {other}: drop a lock": "noise",
    }
    assert (digest["waiting"], Message.objects.count(), Envelope.objects.count()) == ([], 2, 18)
    assert Correspondent.objects.get(key="<dev.lists.example>").contacts.count() == 14


def test_a_tag_that_only_comes_along_with_the_readers_is_not_theirs():
    subjects = {"[PATCH v2] doc: audio: a": True, "[PATCH] audio: b": True, "[PATCH] doc: video: c": False}
    conversations = [(tags_of(subject), answered) for subject, answered in subjects.items()] * 5
    assert answered_tags(conversations) == {"audio"}


def test_a_sender_whom_the_reader_answers_leaves_the_noise(triage, inbox):
    headers = {"List-Unsubscribe": "<mailto:leave@desk.example>"}
    for name in ("answered", "ignored"):
        sender = f"Desk <updates@{name}.example>"
        for number in range(5):
            at, message_id = days_ago(60 - number), f"{number}@{name}"
            inbox.add(f"Weekly notes {number}", sender=sender, headers=headers, at=at, message_id=message_id)
            if name == "answered":
                inbox.add(
                    "Re: notes", sender=ME, to=sender, replies_to=message_id, at=at + timedelta(hours=1)
                )
        inbox.add(f"Weekly notes, {name}", "The hall has new lights.", sender=sender, headers=headers)
    found = by_subject(triage())
    assert [found[f"Weekly notes, {name}"]["bucket"] for name in ("answered", "ignored")] == ["fyi", "noise"]


def test_a_verdict_knows_nothing_of_later_mail(triage, inbox):
    inbox.add("Offer", "We have a cabin free in May.", at=days_ago(3), message_id="offer@t")
    triage()
    before = relation_to("Offer"), list(Verdict.objects.values())
    inbox.add("Re: Offer", "Yes!", sender=ME, to="ana@firm.example", replies_to="offer@t", at=days_ago(2))
    inbox.add("Later", at=days_ago(1))
    triage()
    assert (relation_to("Offer"), list(Verdict.objects.filter(message__subject="Offer").values())) == before
    assert (relation_to("Later").received, relation_to("Later").answered) == (1, 1)


def test_sent_mail_that_is_added_later_gives_the_verdicts_that_it_would_have(triage, inbox, tmp_path, cli):
    older = Inbox(tmp_path / "older")
    maintain(older, "audio", "video")
    post(inbox, "[PATCH] audio: drop a lock", 1)
    assert open_actions(triage()) == []
    assert open_actions(triage(inbox.path, older.path)) == ["[PATCH] audio: drop a lock"]
    cli("source", "remove", "older")
    assert sorted(Correspondent.objects.values_list("key", flat=True)) == [
        "<dev.lists.example>",
        "kim@chips.example",
    ]


def test_a_wider_window_counts_a_message_once(triage, inbox, cli):
    inbox.add("Old", at=days_ago(50))
    inbox.add("New")
    triage()
    cli("triage", "--now", NOW.isoformat(), "--since", days_ago(60).date())
    assert (relation_to("New").received, Envelope.objects.count()) == (1, 0)


def test_imap_gives_old_headers_once_and_no_old_body(dovecot, add, digest):
    long_ago = timezone.now() - timedelta(days=80)
    account = dovecot.account(mail("New", at=timezone.now()))
    account.deliver(mail("Old", "Could you sign?", at=long_ago, message_id="old@t"), arrived=long_ago)
    later, earlier = long_ago + timedelta(days=1), long_ago - timedelta(days=90)
    reply = mail("Re: Old", "Where?", sender=ME, to="ana@firm.example", replies_to="old@t", at=later)
    account.deliver(reply, folder="Gesendet", arrived=later)
    account.deliver(mail("Ancient", at=earlier), arrived=earlier)
    add(account.url)
    briefing = digest()
    assert (list(by_subject(briefing)), briefing["waiting"]) == (["New"], [])
    assert (relation_to("New").received, relation_to("New").answered) == (1, 1)
    assert str(account.take_sessions()).count("BODY.PEEK[]") == 1
    digest()
    assert "BODY" not in str(account.take_sessions())


def test_hey_gives_old_threads_from_its_listings(cli, hey, digest):
    old = hey.add(
        "Old", entry("Could you sign?", at=days_ago(60)), entry("Yes.", creator=ROBIN, at=days_ago(59))
    )
    hey.save(sent=[{**old, "contacts": [ANA, ROBIN]}])
    hey.add("New")
    cli("source", "add", "HEY")
    assert list(by_subject(digest("--now", NOW.isoformat()))) == ["New"]
    assert (relation_to("New").written_to, relation_to("New").answered) == (1, 1)
    assert len(hey.take_calls("thread read")) == 1


def test_replies_are_replayed_without_labels(triage, inbox, cli):
    assert "No received mail" in cli("eval", "--replies").err
    inbox.add("Plan", "Could you review the plan?", at=days_ago(3), message_id="plan@t")
    inbox.add("Re: Plan", "Done.", sender=ME, to="ana@firm.example", replies_to="plan@t", at=days_ago(2))
    inbox.add(
        "Sale", "Boots, 30% off. Unsubscribe", sender="offers@shop.example", headers={"Precedence": "bulk"}
    )
    triage()
    shutil.rmtree(inbox.path)
    assert cli("eval", "--replies", "--format", "json").json == {
        "messages": 2,
        "answered": 1,
        "answered_in_action": 1,
        "answered_in_noise": 0,
        "action_share": 0.5,
    }
    assert "You answered 1: 1 of those" in cli("eval", "--replies").out
    assert cli("eval", "--replies", inbox.path).status == 2


def test_old_mail_that_is_dropped_into_a_folder_becomes_history_even_in_a_short_run(triage, inbox, cli):
    post(inbox, "[PATCH] audio: drop a lock", 5)
    assert open_actions(triage()) == []
    maintain(inbox, "audio", "video")
    cli("triage", "--now", NOW.isoformat(), "--since", days_ago(1).date())
    assert open_actions(triage()) == ["[PATCH] audio: drop a lock"]


def test_a_new_judge_leaves_a_snoozed_promise_alone(triage, inbox):
    for subject in ("Snoozed", "Untouched"):
        inbox.add(subject, "The weather was fine.", sender=ME, to="ana@firm.example")
    triage()
    SentMailNote.objects.update(promise="An earlier judge's promise.", version="")
    mark([Message.objects.get(subject="Snoozed").pk], "promised", "snoozed", NOW + timedelta(days=1))
    triage()
    assert [promise["subject"] for promise in triage(now=NOW + timedelta(days=2))["promised"]] == ["Snoozed"]
