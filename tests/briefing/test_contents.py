"""Tests what a whole triage puts in the briefing: requests, waits, bills and the schedule."""

from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone
from markdown_it import MarkdownIt

from apps.core.models import Preferences
from apps.operations.demo.mailbox import READER, write_inboxes
from apps.runs.models import Artifact
from tests.support.mail import BULK, ME, NOW, by_subject, days_ago, invitation

SHOP = "Shop <billing@shop.example>"
SECTIONS = ("suspicious", "action", "stories", "people", "radar", "fyi")


def reply(inbox, message_id, text="Yes.", to="ana@firm.example", **parts):
    inbox.add("Re: it", text, sender=ME, to=to, replies_to=message_id, **parts)


def test_the_sample_mailbox_gives_a_digest_that_agrees_with_itself(triage, tmp_path):
    write_inboxes(tmp_path / "sample", NOW)
    Preferences.add_addresses(READER.values())
    digest = triage(*(tmp_path / "sample" / name for name in READER))
    assert set(digest) == {
        *("version", "generated_at", "run", "window", "headline", "notices", "sources", "counts", "messages"),
        *(*SECTIONS, "waiting", "money", "schedule", "closed", "deliveries", "newsletters"),
        *("promised", "subscriptions", "deadlines", "suggested_rules", "sections"),
    }
    assert digest["window"] == {"since": "2026-02-15T00:00:00-06:00", "until": "2026-03-12T09:00:00-05:00"}
    assert digest["counts"] == {**Counter(message["bucket"] for message in digest["messages"]), "total": 43}
    assert {message["decided_by"] for message in digest["messages"]} == {"builtin"}
    assert digest["notices"] == ["No model is set up, so the built-in classifier sorted this mail."]
    owned = Counter(pk for section in SECTIONS for card in digest[section] for pk in card["messages"])
    assert set(owned.values()) == {1}
    assert {m["id"] for m in digest["messages"] if m["bucket"] != "noise" and not m["closed"]} <= set(owned)
    assert all(digest[name] for name in (*SECTIONS, "waiting", "money", "schedule"))


def test_a_reply_closes_a_request_but_a_forward_does_not(triage, inbox):
    for name in ("answered", "forwarded", "asked-again"):
        inbox.add(name, "Could you help?", message_id=f"{name}@t", at=days_ago(5))
    reply(inbox, "answered@t")
    reply(inbox, "forwarded@t", to="bo@elsewhere.example")
    reply(inbox, "asked-again@t", at=days_ago(4))
    inbox.add("once more", "And could you bring the plans?", replies_to="asked-again@t")
    digest = triage()
    assert {card["title"] for card in digest["action"]} == {"forwarded", "once more"}
    assert by_subject(digest)["answered"]["closed"] == "answered"


def test_the_readers_out_of_office_reply_answers_nothing(triage, inbox):
    inbox.add("Contract", "Could you sign it?", message_id="ask@t", at=days_ago(1))
    reply(inbox, "ask@t", "I am away. Please write to Bo.", headers={"Auto-Submitted": "auto-replied"})
    digest = triage()
    assert (len(digest["action"]), digest["waiting"]) == (1, [])


def test_strangers_on_one_webmail_domain_do_not_cancel_each_other_out(triage, inbox):
    inbox.add("Invoice", "Amount due: $100.00", sender="a@gmail.com", at=days_ago(2))
    inbox.add("Receipt", "We received your payment of $100.00.", sender="b@gmail.com")
    inbox.add("Dinner", "Dinner is on March 20 at 7pm.", sender="a@gmail.com", at=days_ago(2))
    inbox.add("Rehearsal", "The rehearsal on March 20 at 7pm is cancelled.", sender="b@gmail.com")
    digest = triage()
    assert (digest["money"][0]["outstanding"], [entry["title"] for entry in digest["schedule"]]) == (
        "100.00",
        ["Dinner"],
    )


def test_an_automatic_reply_does_not_end_the_wait(triage, inbox):
    for name in ("ignored", "away", "answered"):
        inbox.add(
            name, "Could you help?", sender=ME, to="ana@firm.example", message_id=f"{name}@t", at=days_ago(3)
        )
    inbox.add("thanks", "Thank you.", sender=ME, to="ana@firm.example")
    inbox.add(replies_to="away@t", headers={"Auto-Submitted": "auto-replied"})
    inbox.add(replies_to="answered@t")
    assert [sent["message_id"] for sent in triage()["waiting"]] == ["ignored@t", "away@t"]


def test_what_is_still_open_outlasts_the_window(triage, inbox):
    inbox.add("Request", "Could you help?")
    inbox.add("Bill", "Amount due: $40.00, paid automatically.", sender=SHOP)
    inbox.add("Far off", calendar=invitation(":20261001T150000Z", method="PUBLISH"))
    inbox.add("Receipt", "You were charged $9.00.", sender=SHOP)
    inbox.add("News")
    triage()
    later = triage(now=NOW + timedelta(days=100))
    assert set(by_subject(later)) == {"Request", "Bill", "Far off"}
    assert [(block["due"], block["charged"]) for block in later["money"]] == [("40.00", "0.00")]


def test_mail_from_after_the_clock_waits_for_its_day(triage, inbox):
    inbox.add("Tomorrow's", at=NOW + timedelta(days=1))
    assert triage()["messages"] == []
    assert triage(now=NOW + timedelta(days=2))["counts"]["total"] == 1


def test_a_reminder_joins_its_bill_and_paying_closes_both(triage, inbox):
    inbox.add("Bill", "Amount due: $40.00", sender=SHOP, at=days_ago(9))
    inbox.add("Reminder", "Amount due: $40.00", sender=SHOP, at=days_ago(5))
    assert triage()["money"][0]["outstanding"] == "40.00"
    inbox.add("Thanks", "We received your payment of $40.00.", sender=SHOP)
    digest = triage()
    (block,) = digest["money"]
    assert (block["outstanding"], block["paid"], len(block["payments"][0]["messages"])) == (
        "0.00",
        "40.00",
        3,
    )
    assert (digest["action"], by_subject(digest)["Bill"]["closed"]) == ([], "paid")


def test_a_payment_of_unclear_direction_is_reported_outside_the_totals(triage, inbox, model):
    inbox.add("Alert", "Activity: USD 75.00")
    model.judges_with(
        payment={"merchant": "Bank", "amount": "75.00", "currency": "USD", "direction": "unclear"}
    )
    digest = triage()
    (block,) = digest["money"]
    assert (block["spent"], block["payments"], block["unclear"][0]["amount"]) == ("0.00", [], "75.00")
    assert digest["messages"][0]["payment"] is None


def test_the_schedule_holds_the_latest_word_on_what_lies_ahead(triage, inbox):
    inbox.add(calendar=invitation(":20260316T150000Z", uid="moved", title="Moved"), at=days_ago(3))
    inbox.add(calendar=invitation(":20260318T150000Z", uid="moved", title="Moved"))
    inbox.add(calendar=invitation(":20260317T150000Z", uid="off"), at=days_ago(3))
    inbox.add(calendar=invitation(":20260317T150000Z", uid="off", method="CANCEL"))
    inbox.add(calendar=invitation(";VALUE=DATE:20260312", uid="today", title="All day"))
    inbox.add("Past", "Can you come to dinner tomorrow at 6?", at=days_ago(3))
    inbox.add("Sale", "Book a quick call: the sale ends tomorrow at 4 pm.", headers=BULK)
    digest = triage()
    assert [(entry["title"], entry["start"]) for entry in digest["schedule"]] == [
        ("All day", "2026-03-12"),
        ("Moved", "2026-03-18T10:00:00-05:00"),
    ]
    assert by_subject(digest)["Past"]["closed"] == "expired"


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_markup_in_mail_stays_text(cli, inbox, format):
    subject = "![x](http://t.example/p.png) <img src=x> [bold red]*a*"
    inbox.add(
        subject, "Could you open [this](http://t.example)?\x1b[2J", at=timezone.now() - timedelta(hours=1)
    )
    out = cli("triage", inbox.path, "--format", format).out
    assert "\x1b" not in out
    if format == "text":
        assert f"- {subject}" in out
    else:
        assert out == Artifact.objects.get(name="inbox-digest.md").content.decode()
        html = MarkdownIt().render(out)
        assert ("<img" in html, "<a " in html, "<em>" in html, "[bold red]*a*" in html) == (
            False,
            False,
            False,
            True,
        )
