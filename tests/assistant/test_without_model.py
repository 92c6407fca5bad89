"""Tests the questions that Ask answers with no model."""

from datetime import date, datetime, timedelta

import pytest

from apps.assistant.periods import period_in
from tests.support.mail import ME, NOW, ZONE, invitation

NEWS = "Daily Post <billing@post.example>"


def test_common_questions_are_answered_from_the_stored_facts(cli, inbox):
    now = datetime.now(ZONE)
    at, soon = now - timedelta(days=4), now + timedelta(days=2)
    for amount, name in (("9.00", "Tunewell"), ("21.50", "Tunewell"), ("70.00", "Boots")):
        inbox.add("Your receipt", f"You were charged ${amount}.", sender=f"{name} <b@{name}.example>", at=at)
    inbox.add("Your bill", "Amount due: $63.40.", sender="City Water <billing@water.example>", at=at)
    inbox.add("Roses", "The roses are out.", at=at + timedelta(hours=1))
    inbox.add("Review", "See you.", calendar=invitation(f":{soon:%Y%m%d}T100000", title="Review"), at=at)
    inbox.add("Figures", "Could you send me the figures?", sender=ME, to="Bo <bo@firm.example>", at=at)
    inbox.add("Renewed", "Your monthly subscription renewed. You were charged $4.00.", sender=NEWS, at=at)
    assert "No mail has been read" in cli("ask", "What do I owe?").out
    cli("triage", inbox.path, "--me", ME)
    for question, said in {
        "What did I spend on Tunewell?": "You spent 30.50 USD on tunewell, in 2 payments.",
        "What did I spend on llamas?": "No payment on llamas was found.",
        "What did I spend on my subscriptions?": "You spent 4.00 USD",
        "How much did I spend in the last 30 days at Boots's so far?": "You spent 70.00 USD",
        f"What did I spend on Boots on {at:%B} {at.day}?": "You spent 70.00 USD",
        "What did I spend on Boots yesterday?": "No payment on boots from",
        "What bills are due tomorrow?": "You owe 63.40 USD by",
        "What am I waiting for from Bo?": "Could you send me the figures?",
        "what do I owe": "You owe 63.40 USD",
        f"What's on {soon:%A}?": "10:00: Review",
        "What did Ana last say?": "The roses are out.",
        "Who owes me an answer?": "Could you send me the figures?",
    }.items():
        answer = cli("ask", question, "--format", "json").json
        assert (answer["by"], said in answer["text"]) == ("facts", True), answer
    for unclear in ("What did I spend on Boots two weeks ago?", "What am I waiting for from Cy?"):
        assert cli("ask", unclear, "--format", "json").json["by"] == "search"
    other = cli("ask", "Anything about roses?", "--format", "json").json
    assert (other["by"], [cited["subject"] for cited in other["cites"]]) == ("search", ["Roses"])


def test_an_answer_about_old_mail_gives_the_year(cli, inbox):
    at = datetime.now(ZONE) - timedelta(days=400)
    inbox.add("Roses", "The roses are out.", at=at)
    cli("triage", inbox.path, "--me", ME, "--since", at.date())
    answer = cli("ask", "What did Ana last say?", "--format", "json").json
    assert answer["text"].startswith(f"On {at:%a} {at.day} {at:%b %Y}, Ana")


@pytest.mark.parametrize(
    ("text", "ahead", "days"),
    [
        ("this weekend", True, ("03-14", "03-15")),
        ("on thursday", True, ("03-12", "03-12")),
        ("on monday", True, ("03-16", "03-16")),
        ("on monday", False, ("03-09", "03-09")),
        ("in february", False, ("02-01", "02-28")),
        ("since february 3rd", False, ("02-03", "03-12")),
        ("on 3 april", True, ("04-03", "04-03")),
        ("in the next 2 weeks", True, ("03-12", "03-26")),
        ("on february 31", False, None),
        ("in 5 2026", False, None),
    ],
)
def test_periods(text, ahead, days):
    expected = days and tuple(date.fromisoformat(f"2026-{each}") for each in days)
    assert period_in(text, NOW.date(), ahead=ahead) == expected
