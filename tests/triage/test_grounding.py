"""Tests the checks of a model's claims against the message."""

import pytest

from apps.runs.models import Event

pytestmark = pytest.mark.slow

BILL = "Your invoice of $80.00 is due by March 20. Please pay it by then."
VISIT = "Your appointment is on March 18 at 2pm."


def test_silence_erases_no_payment_meeting_or_deadline(triage, inbox, model):
    inbox.add("Bill", BILL, sender="billing@water.example")
    inbox.add("Dentist", VISIT, sender="desk@teeth.example")
    model.judges_with(bucket="action", payment=None)
    digest = triage()
    assert [block["due"] for block in digest["money"]] == ["80.00"]
    assert [entry["start"] for entry in digest["schedule"]] == ["2026-03-18T14:00:00-05:00"]
    assert "2026-03-20" in {message["deadline"] for message in digest["messages"]}
    assert "left out 1 of the 1 payment" in digest["notices"][0]


def test_an_unclear_direction_erases_no_payment(triage, inbox, model):
    inbox.add("Bill", BILL, sender="billing@water.example")
    model.judges_with(payment={"amount": "80.00", "currency": "USD", "direction": "unclear"})
    assert [block["due"] for block in triage()["money"]] == ["80.00"]


def test_an_explicit_no_does(triage, inbox, model):
    inbox.add("Bill", BILL, sender="billing@water.example")
    inbox.add("Dentist", VISIT, sender="desk@teeth.example")
    model.judges_with(absent=["payment", "meeting", "deadline"])
    digest = triage()
    assert {name for m in model.batches[0].mail for name in m["may_hold"]} == {
        "payment",
        "meeting",
        "deadline",
    }
    assert (digest["money"], digest["schedule"], digest["deadlines"]) == ([], [], [])


@pytest.mark.parametrize(
    ("text", "claimed", "when", "start"),
    [
        ("The picnic is on Saturday.", "2026-03-14", None, "2026-03-14"),
        ("Supper on Saturday, 7ish.", "2026-03-14T19:00", None, "2026-03-14T19:00:00-05:00"),
        ("Call on Monday at 3pm Eastern.", "2026-03-16T14:00", None, "2026-03-16T14:00:00-05:00"),
        ("Montag um 15 Uhr unserer Zeit.", "2026-03-16T15:00+01:00", None, "2026-03-16T09:00:00-05:00"),
        (
            "Vi ses i övermorgon halv tre.",
            "2026-03-14T14:30",
            "i övermorgon halv tre",
            "2026-03-14T14:30:00-05:00",
        ),
        ("明日の午後に会いましょう。", "2026-03-13", "明日", "2026-03-13"),
        ("The wedding is on January 9.", "2027-01-09", None, "2027-01-09"),
        ("The picnic is on Saturday.", "2026-03-14T11:00", "on Saturday", "2026-03-14"),
        ("The picnic is on Saturday.", "2026-03-17", "on Saturday", None),
        ("We should have a picnic.", "2026-03-17", "next Tuesday", None),
    ],
)
def test_a_meeting_is_kept_as_far_as_the_message_bears_it_out(
    triage, inbox, model, text, claimed, when, start
):
    inbox.add("Plans", text)
    model.judges_with(meeting={"title": "Plans", "start": claimed}, when=when, absent=["meeting"])
    assert [entry["start"] for entry in triage()["schedule"]] == ([start] if start else [])


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("The hearing is on April 24.", "The hearing is on Friday, April 24."),
        ("I attach three drawings.", "Ana sent 3 drawings."),
        ("The budget is $2.5 million.", "The budget is $2,500,000."),
        ("Summe: 45,90", "The total is €45.90."),
        ("Der Termin ist am 17. März.", "The appointment is next week."),
        ("Fine by me.\n\nOn Monday, Robin wrote:\n> Shall we say March 19?", "Ana agrees to March 19."),
    ],
)
def test_a_summary_may_say_it_in_other_words(triage, inbox, model, text, summary):
    inbox.add("Re: News", text)
    model.judges_with(summary=summary)
    assert triage()["messages"][0]["summary"] == summary
    assert not Event.objects.filter(type="claim.dropped").exists()
