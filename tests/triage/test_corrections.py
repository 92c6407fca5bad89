"""Tests the reader's corrections, what is learnt from them, and sender rules about money."""

from apps.triage.corrections import correct
from apps.triage.models import SenderRule, Verdict
from tests.support.mail import BULK, by_subject

CLUB = {"sender": "Rowing Club <news@club.example>", "headers": BULK}
DIGEST = "This week at the boathouse: regatta results, new oars and photos of the crew."


def test_a_correction_applies_at_once_beats_a_rule_and_can_be_undone(triage, inbox, cli):
    inbox.add("Boathouse weekly", DIGEST, **CLUB)
    SenderRule.objects.create(match="domain", pattern="club.example", effect="mute")
    (message,) = triage()["messages"]
    assert cli("mark", message["id"], "action").status == 0
    assert Verdict.objects.values_list("bucket", "decided_by").get() == ("action", "correction")
    assert [card["title"] for card in triage()["action"]] == ["Boathouse weekly"]
    cli("mark", message["id"], "undo")
    assert Verdict.objects.values_list("bucket", "decided_by").get() == ("noise", "rule")
    assert cli("mark", message["id"] + 1, "fyi").status == 2


def test_corrections_teach_the_classifier_similar_mail_only_and_suggest_a_rule(triage, inbox):
    inbox.add("Boathouse weekly 1", DIGEST, **CLUB)
    (first,) = triage()["messages"]
    assert first["bucket"] == "noise"
    correct(first["id"], "fyi")
    inbox.add("Boathouse weekly 2", "This week at the boathouse: a repainted launch and crew photos.", **CLUB)
    inbox.add("Garden weekly", "Ten bulbs to plant in spring, and our new range of pots.", headers=BULK)
    digest = triage()
    second = by_subject(digest)["Boathouse weekly 2"]
    assert (second["bucket"], second["decided_by"]) == ("fyi", "builtin")
    assert (by_subject(digest)["Garden weekly"]["bucket"], digest["suggested_rules"]) == ("noise", [])
    correct(second["id"], "fyi")
    assert triage()["suggested_rules"] == [
        {"sender_email": "news@club.example", "bucket": "fyi", "corrections": 2, "message": second["id"]}
    ]


def test_the_model_is_shown_a_correction_beside_similar_mail(triage, inbox, model):
    inbox.add("Boathouse weekly 1", DIGEST, **CLUB)
    correct(triage()["messages"][0]["id"], "action")
    inbox.add("Boathouse weekly 2", DIGEST, **CLUB)
    inbox.add("Unrelated")
    triage()
    shown = {m["subject"]: m.get("reader_sorted_similar_mail") for m in model.batches[-1].mail}
    assert shown == {
        "Boathouse weekly 2": [{"subject": "Boathouse weekly 1", "as": "action"}],
        "Unrelated": None,
    }


def test_a_rule_settles_a_bare_dollar_or_makes_a_sender_financial_at_once(triage, inbox):
    inbox.add("Receipt", "You were charged $120.00.", sender="no-reply@tienda.example")
    inbox.add("March", "Piano lessons, March: $80", sender="teacher@music.example")

    def payments():
        return {s: m["payment"] and m["payment"]["currency"] for s, m in by_subject(triage()).items()}

    assert payments() == {"Receipt": "USD", "March": None}
    SenderRule.objects.create(match="domain", pattern="tienda.example", effect="none", currency="MXN")
    SenderRule.objects.create(match="domain", pattern="music.example", effect="none", financial=True)
    assert payments() == {"Receipt": "MXN", "March": "USD"}
    SenderRule.objects.all().delete()
    assert payments() == {"Receipt": "USD", "March": None}
