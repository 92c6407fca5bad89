import json

import pytest

from apps.mail.models import Message
from apps.triage.corrections import correct
from apps.triage.models import SenderRule, Verdict
from tests.support.mail import BULK, ME, by_subject, days_ago, mail, mbox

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


@pytest.fixture
def labelled(tmp_path):
    folder = tmp_path / "labelled"
    folder.mkdir()
    (folder / "inbox.mbox").write_bytes(
        mbox(
            mail("Advert", DIGEST, message_id="a@t", **CLUB),
            mail("Hidden wish", DIGEST, message_id="b@t", **CLUB),
            mail("Receipt", "You were charged $9.00.", message_id="c@t", sender="no-reply@shop.example"),
            mail("Contract", "Could you sign the contract today?", message_id="d@t", at=days_ago(400)),
        )
    )
    labels = [
        {"message_id": "a@t", "bucket": "fyi"},
        {"message_id": "<b@t>", "action": True},
        {
            "message_id": "c@t",
            "bucket": "noise",
            "payment": {"amount": "9", "currency": "USD", "direction": "paid"},
        },
        {"message_id": "d@t", "bucket": "action"},
    ]
    (folder / "labels.jsonl").write_text("\ufeff" + "\r\n".join(map(json.dumps, labels)) + "\n\n")
    (folder / "about.json").write_text(json.dumps({"me": [ME]}))
    return folder


def test_eval_scores_the_classifier_with_missed_actions_first_and_stores_no_mail(cli, labelled):
    report = cli("eval", labelled, "--format", "json").json
    assert report["figures"] == {
        "action_recall": 0.5,
        "action_not_buried": 0.5,
        "action_precision": 1,
        "bucket_accuracy": 0.5,
        "payment_precision": 1,
        "payment_recall": 1,
    }
    assert [miss["subject"] for miss in report["misses"]] == ["Hidden wish", "Advert"]
    assert cli("eval", labelled).out.startswith(
        "Missed actions: 1\n  Rowing Club: Hidden wish (noise, not action)"
    )
    assert not Message.objects.exists()


def test_eval_scores_a_model_with_its_tokens_and_counts_silence_against_it(cli, labelled, model):
    model.judges_with(bucket="action")
    report = cli("eval", labelled, "--format", "json").json
    assert (report["figures"]["action_recall"], report["model_calls"], report["tokens"]) == (1, 1, 1000)
    model.judge = lambda request: "No idea."
    assert cli("eval", labelled, "--format", "json").json["figures"]["bucket_accuracy"] == 0
    assert cli("eval", labelled, "--model", "builtin", "--format", "json").json["model_calls"] == 0


def test_eval_on_corrections_does_not_give_the_answers_away(triage, inbox, cli):
    assert "corrected no message" in cli("eval").err
    for number in range(2):
        inbox.add(f"Boathouse weekly {number}", DIGEST, **CLUB)
    for message in triage()["messages"]:
        correct(message["id"], "action")
    assert cli("eval", "--format", "json").json["figures"]["action_recall"] == 0


def test_a_bad_label_is_named_by_its_line(cli, labelled):
    (labelled / "labels.jsonl").write_text(
        '{"message_id": "a@t", "bucket": "fyi"}\n{"message_id": "b@t", "bucket": "x"}'
    )
    refused = cli("eval", labelled)
    assert (refused.status, "line 2: bucket" in refused.err) == (1, True)
