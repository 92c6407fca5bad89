"""Tests `nexo-mail eval`, which scores the classifier or a model on labelled mail."""

import json

import pytest

from apps.mail.models import Message
from apps.triage.corrections import correct
from tests.support.mail import ME, days_ago, mail, mbox
from tests.triage.test_corrections import CLUB, DIGEST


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
