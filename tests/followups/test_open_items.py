"""Tests what opens and closes requests, waits and promises, and that pitches and phishing do not."""

from datetime import timedelta

import pytest

from tests.support.mail import ME, NOW, by_subject, days_ago, open_actions

ANA = "ana@firm.example"


def send(inbox, subject, text, to=ANA, **parts):
    inbox.add(subject, text, sender=ME, to=to, **parts)


def test_a_read_request_stays_open_and_an_answered_one_closes(triage, tmp_path, inbox):
    for name in ("cur", "new", "tmp"):
        (inbox.path / name).mkdir()
    inbox.add("Read", "Could you review the budget?")
    inbox.add("Answered", "Could you review the plan?", at=days_ago(1))
    send(inbox, "Re: Answered", "Looks good.")  # a client that drops the references
    for file in inbox.path.glob("*.eml"):
        file.rename(inbox.path / "cur" / f"{file.stem}:2,S")
    digest = triage()
    assert (open_actions(digest), by_subject(digest)["Read"]["flags"]) == (["Read"], ["seen"])
    assert by_subject(digest)["Answered"]["closed"] == "answered"


def test_a_cold_pitch_is_noise_until_the_reader_has_replied(triage, inbox):
    pitch = (
        "I came across your firm. We help teams like yours double their leads. Worth a quick call next week?"
    )
    inbox.add("Growth", pitch, sender="Max Roe <max@agency.example>", message_id="p@t", at=days_ago(3))
    send(inbox, "Re: Growth", "Tell me more.", "max@agency.example", replies_to="p@t", at=days_ago(2))
    inbox.add(
        "Re: Growth!",
        "How many people are on your team?",
        sender="Max Roe <max@agency.example>",
        replies_to="p@t",
    )
    assert {s: m["bucket"] for s, m in by_subject(triage()).items()} == {
        "Growth": "noise",
        "Re: Growth!": "action",
    }


def test_done_and_snoozed_outlast_runs_and_a_new_request_reopens_the_thread(triage, inbox, cli):
    inbox.add("Budget", "Could you review the budget?", message_id="b@t", at=days_ago(1))
    inbox.add("Plan", "Could you review the plan?")
    ids = {subject: message["id"] for subject, message in by_subject(triage()).items()}
    cli("mark", ids["Budget"], "done")
    cli("mark", ids["Plan"], "snoozed", "--until", "2026-03-14")
    assert {s: m["closed"] for s, m in by_subject(triage()).items()} == {"Budget": "done", "Plan": "snoozed"}
    inbox.add("Re: Budget", "Could you also approve the invoice?", replies_to="b@t")
    assert open_actions(triage(now=NOW + timedelta(days=2))) == ["Plan", "Re: Budget"]


def test_a_missed_deadline_is_on_top_but_an_offer_expires(triage, inbox):
    inbox.add("Urgent", "Could you call me today? It is urgent.")
    inbox.add("Form", "Please send me the form by March 5.", at=days_ago(10))
    inbox.add(
        "Place",
        "Please let me know if you want the place. The offer is valid until March 6.",
        at=days_ago(10),
    )
    inbox.add("Report", "Please send me the report by March 20.")
    digest = triage()
    assert (digest["action"][0]["title"], digest["action"][0]["overdue"]) == ("Form", True)
    assert by_subject(digest)["Place"]["closed"] == "expired"
    assert [(item["title"], item["date"]) for item in digest["deadlines"]][-1] == ("Report", "2026-03-20")


def test_a_promise_stays_until_the_reader_writes_again(triage, inbox):
    inbox.add("Deck", "Could you send the deck?", message_id="d@t", at=days_ago(3))
    send(inbox, "Re: Deck", "Thanks Ana. I'll send it Friday.", replies_to="d@t", at=days_ago(2))
    digest = triage()
    assert [(item["text"], item["due"]) for item in digest["promised"]] == [
        ("I'll send it Friday.", "2026-03-13")
    ]
    assert (digest["action"], digest["waiting"]) == ([], [])
    send(inbox, "Re: Deck", "Here it is.", replies_to="d@t")
    assert triage()["promised"] == []


def test_waiting_outlasts_a_postscript_a_bounce_and_an_unmarked_absence(triage, inbox):
    for name in ("postscript", "bounce", "away", "answered"):
        send(inbox, name, "Could you send me the figures?", message_id=f"{name}@t", at=days_ago(3))
    send(inbox, "Re: postscript", "By the way, the talk went well.", replies_to="postscript@t")
    inbox.add("Delayed", sender="MAILER-DAEMON@firm.example", replies_to="bounce@t")
    inbox.add("Automatic reply: away", "I am back on Monday.", replies_to="away@t")
    inbox.add("RE: answered", "Attached.")
    assert [sent["subject"] for sent in triage()["waiting"]] == ["postscript", "bounce", "away"]


@pytest.mark.parametrize(
    ("sender", "text", "headers"),
    [
        (
            "First Bank <a@parcel.example>",
            "Account locked, pay USD 300 at https://x.example",
            "mx; dmarc=fail",
        ),
        ("Ana Ruiz <ceo.office@mail.example>", "Could you buy gift cards for $500 today?", ""),
        ("Accounts <ana@flrm.example>", "Our bank details have changed. Amount due: $900.00", ""),
        ("Bank Security <x9@gmail.com>", "Please verify your account now.", ""),
    ],
)
def test_impersonation_is_suspicious_and_counts_for_nothing(triage, inbox, sender, text, headers):
    send(inbox, "Hello", "Good to meet you.", at=days_ago(5))
    inbox.add("Real", "Our bank details have changed, as I told you on the phone.", at=days_ago(4))
    inbox.add("Fake", text, sender=sender, headers={"Authentication-Results": headers or "mx; dmarc=pass"})
    digest = triage()
    fake = by_subject(digest)["Fake"]
    assert [card["title"] for card in digest["suspicious"]] == ["Fake"]
    assert (fake["bucket"], fake["payment"], fake["link"], digest["money"]) == ("noise", None, None, [])
