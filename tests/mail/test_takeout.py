"""Tests reading a Google Takeout mbox, which names each message's folders in a header."""

import pytest

from apps.mail.connectors.files import connector, takeout
from apps.mail.models import Message
from tests.support.mail import ME, by_subject, days_ago, mail, mbox, open_actions

REQUEST = "Could you sign it?"


@pytest.fixture
def export(inbox):
    return lambda *messages: (inbox.path / "All mail.mbox").write_bytes(mbox(*messages))


def labelled(subject, labels, text=REQUEST, **parts):
    return mail(subject, text, headers={"X-Gmail-Labels": labels}, **parts)


@pytest.mark.parametrize(
    ("inbox_label", "sent", "drafts", "trash"),
    [("Inbox", "Sent", "Drafts", "Trash"), ("Posteingang", "Gesendet", "Entwürfe", "Papierkorb")],
)
def test_labels_mean_what_folders_do(export, triage, inbox_label, sent, drafts, trash):
    export(
        labelled("Open", f'{inbox_label},Starred,Opened,"Tax, old"', message_id="open@t", at=days_ago(1)),
        labelled("Re: Open", drafts, "Yes.", sender=ME, to="ana@firm.example", replies_to="open@t"),
        labelled("Own label", f"{inbox_label},Junk,Draft"),
        labelled("Filed", "Archived,Category Personal"),
        labelled("Binned", f"{trash},Opened"),
        labelled("Prize", "Spam,Unread", "Amount due: $900.00"),
        labelled("Mine", sent, sender="robin@alias.example", to="ben@firm.example"),
    )
    digest = triage()
    found = by_subject(digest)
    assert (open_actions(digest), set(found)) == (["Open", "Own label"], {"Open", "Own label", "Filed"})
    assert (found["Open"]["flags"], found["Filed"]["closed"]) == (["flagged", "seen"], "done")
    assert ([sent["subject"] for sent in digest["waiting"]], digest["money"]) == (["Mine"], [])


def test_tabs_are_kept_and_unknown_labels_close_nothing(export, triage):
    export(labelled("Sale", "Inbox,Category Promotions", "Why wait?"), labelled("Avain", "Saapuneet,Avattu"))
    assert (open_actions(triage()), Message.objects.get(subject="Sale").shelf) == (["Avain"], "promotions")


def test_spam_that_an_older_release_stored_is_closed(export, triage, monkeypatch):
    export(labelled("Prize", "Spam"))
    with monkeypatch.context() as older:
        older.setattr(takeout, "labels_in", lambda headers: set())
        older.setattr(connector, "READER_VERSION", 1)
        assert open_actions(triage()) == ["Prize"]
    assert open_actions(triage()) == []
