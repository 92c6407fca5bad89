from datetime import datetime, timedelta

from tests.support.mail import ME, ZONE, invitation


def test_common_questions_are_answered_from_the_stored_facts(cli, inbox):
    now = datetime.now(ZONE)
    at, soon = now - timedelta(days=4), now + timedelta(days=2)
    for amount, name in (("9.00", "Tunewell"), ("21.50", "Tunewell"), ("70.00", "Boots")):
        inbox.add("Your receipt", f"You were charged ${amount}.", sender=f"{name} <b@{name}.example>", at=at)
    inbox.add("Your bill", "Amount due: $63.40.", sender="City Water <billing@water.example>", at=at)
    inbox.add("Roses", "The roses are out.", at=at + timedelta(hours=1))
    inbox.add("Review", "See you.", calendar=invitation(f":{soon:%Y%m%d}T100000", title="Review"), at=at)
    inbox.add("Figures", "Could you send me the figures?", sender=ME, to="Bo <bo@firm.example>", at=at)
    cli("triage", inbox.path, "--me", ME)
    for question, said in {
        "What did I spend on Tunewell?": "You spent 30.50 USD on tunewell, in 2 payments.",
        "What did I spend on llamas?": "No payment on llamas was found.",
        "what do I owe": "You owe 63.40 USD",
        f"What's on {soon:%A}?": "10:00: Review",
        "What did Ana last say?": "The roses are out.",
        "Who owes me an answer?": "Could you send me the figures?",
    }.items():
        answer = cli("ask", question, "--format", "json").json
        assert (answer["by"], said in answer["text"]) == ("facts", True), answer
    other = cli("ask", "Anything about roses?", "--format", "json").json
    assert (other["by"], [cited["subject"] for cited in other["cites"]]) == ("search", ["Roses"])
