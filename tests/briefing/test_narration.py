"""Tests the model's text in a briefing: what is asked for, checked and reused."""

import json

import pytest
from django.db.models import F

from apps.core.models import Preferences
from apps.harness.llm import estimate_tokens
from apps.harness.models import AgentModel, LanguageModel
from apps.runs.models import Event, Run
from apps.triage.models import Judgment, QueuedMessage, Verdict
from apps.triage.verdicts import decide_again
from tests.support.mail import BULK, by_subject, days_ago
from tests.support.scripted_model import Call, Failure, answer, brief_narration, verdict

pytestmark = pytest.mark.slow

KINDS = {
    "Lease": {"bucket": "action"},
    "Move": {},
    "Garden": {"category": "personal"},
    "Weekly": {"bucket": "noise", "category": "newsletter"},
    "Receipt": {"bucket": "noise", "payment": {"amount": "12.50", "currency": "USD", "direction": "charged"}},
}


@pytest.fixture
def narrated(triage, inbox, model):
    """Triages a message of each kind. `write` gets their ids by subject, and returns a narration's parts."""
    inbox.add("Lease", "Could you sign for 1,200 a month?")
    inbox.add("Move", "The office moves soon.")
    inbox.add("Garden", "The roses are out.")
    inbox.add("Weekly", "Version 4 of the compiler is out.", headers=BULK)
    inbox.add("Receipt", "Total $12.50")
    model.judge = lambda request: answer(
        request, {"verdicts": [verdict(m, **KINDS[m["subject"]]) for m in request.mail]}
    )

    def run(write, first_call=None):
        def narrate(request):
            if first_call and not request.tool_results:
                return first_call
            ids = {message["subject"]: message["id"] for message in request.mail}
            return answer(
                request, {"headline": {"text": "Sign the lease.", "cites": [ids["Lease"]]}, **write(ids)}
            )

        model.narrate = narrate
        return triage()

    return run


def card(text, *cites):
    return {"title": "Title", "text": text, "cites": list(cites)}


def test_the_agent_writes_cards_that_own_their_messages_and_cite_others(narrated, model):
    Preferences.objects.update_or_create(pk=1, defaults={"interests": "compilers"})
    digest = narrated(
        lambda ids: {
            "stories": [card("A move, at 1200 a month.", ids["Move"], ids["Lease"])],
            "people": [card("Roses!", ids["Garden"])],
            "radar": [card("Version 4 is out.", ids["Weekly"])],
        }
    )
    ids = {subject: message["id"] for subject, message in by_subject(digest).items()}
    assert digest["headline"] == "1 thing needs you: Sign the lease."
    owned = [
        (c["messages"], c["cites"])
        for section in ("action", "stories", "people", "radar", "fyi")
        for c in digest[section]
    ]
    assert owned == [
        ([ids["Lease"]], []),
        ([ids["Move"]], [ids["Lease"]]),
        ([ids["Garden"]], []),
        ([ids["Weekly"]], []),
    ]
    assert "Interests: compilers" in model.requests[-1].prompt
    assert model.requests[-1].tools == ["today", "sum_payments", "answer"]


def test_text_that_the_mail_does_not_bear_out_is_dropped_and_its_mail_still_shown(narrated):
    digest = narrated(
        lambda ids: {
            "stories": [
                card("It costs 5,000.", ids["Move"]),
                card("No such message.", 987654),
                card("Uncited."),
                "junk",
            ],
            "radar": [card("See https://invented.example", ids["Weekly"])],
        }
    )
    assert (digest["stories"], [card["title"] for card in digest["radar"]]) == ([], ["Weekly"])
    assert [c["title"] for c in digest["fyi"] + digest["people"]] == ["Move", "Ana Ruiz"]
    assert Event.objects.get(type="claim.dropped").data["passages"] == 5


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("Six actions await.", "Lease"),
        ("Roses!", "Garden"),
        ("Nothing needs you today.", "Lease"),
        ("Heute ist ein ruhiger Tag.", "Lease"),
        ("No action is needed on the lease.", "Lease"),
    ],
)
def test_a_headline_may_not_count_or_look_past_an_action(narrated, text, cited):
    digest = narrated(lambda ids: {"headline": {"text": text, "cites": [ids[cited]]}})
    assert digest["headline"] == "1 thing needs you, starting with “Lease”."


def test_a_model_cannot_raise_an_alarm_where_nothing_needs_the_reader(triage, inbox, model):
    inbox.add("Move", "The office moves soon.")
    assert triage()["headline"] == "Nothing needs you right now."
    (answer_tool,) = (tool["function"] for tool in model.requests[-1].body["tools"][-1:])
    assert list(answer_tool["parameters"]["properties"]) == ["stories"]


def test_only_open_and_current_mail_is_narrated(triage, cli, inbox, model):
    inbox.add("Stale", "The office moved.", at=days_ago(20))
    inbox.add("Fresh", "The canteen has opened.")
    inbox.add("Seen to", "The lift works again.")
    cli("mark", by_subject(triage())["Seen to"]["id"], "done")
    triage()
    assert [message["subject"] for message in model.requests[-1].mail] == ["Fresh"]


def test_a_total_from_the_tool_may_be_quoted(narrated, model):
    digest = narrated(lambda ids: {"stories": [card("You spent 12.50.", ids["Move"])]}, Call("sum_payments"))
    assert '"spent": "12.50"' in model.requests[-1].tool_results[0]
    assert [story["text"] for story in digest["stories"]] == ["You spent 12.50."]


def test_the_models_headline_cannot_hide_a_failed_source(triage, inbox, model, tmp_path):
    inbox.add()
    assert triage(inbox.path, tmp_path / "gone")["headline"].startswith("This briefing is incomplete")


def test_the_models_headline_cannot_hide_a_second_look(triage, inbox, model):
    inbox.add("Request", "Could you sign it?")
    model.judges_with(bucket="noise", category="newsletter")
    assert "second look" in triage()["headline"]
    assert model.requests[-1].is_narration


def test_a_failed_narration_suspends_the_run_and_resume_judges_nothing_again(triage, cli, inbox, model):
    inbox.add()
    model.narrate = lambda request: Failure(500, "Oops")
    so_far = triage(status=3)
    assert (so_far["run"]["status"], so_far["messages"][0]["decided_by"]) == ("suspended", "model")
    assert "plain extracts" in so_far["notices"][0]

    model.narrate = brief_narration
    resumed = cli("resume", "--format", "json")
    assert (resumed.status, resumed.json["headline"], resumed.json["notices"]) == (
        0,
        "Nothing needs you right now.",
        [],
    )
    assert resumed.json["generated_at"] == so_far["generated_at"]
    assert (Run.objects.get().status, len(model.batches)) == ("done", 1)
    assert (cli("resume").status, cli("resume", so_far["run"]["id"]).status) == (1, 1)


def test_an_agent_may_have_its_own_model(triage, inbox, model, monkeypatch):
    monkeypatch.delenv("NEXO_MAIL_MODEL")
    _, writer = (
        LanguageModel.objects.create(alias=name, litellm_id=f"openai/{name}") for name in ("sorter", "writer")
    )
    AgentModel.objects.create(agent="synthesis", model=writer)
    inbox.add()
    triage()
    assert [request.body["model"] for request in model.requests] == ["sorter", "writer"]


def test_nothing_that_a_model_invents_reaches_the_digest(triage, inbox, model):
    inbox.add("Visit", "Could we meet at the 12 Elm Street office? Parking is $4.00.")
    lies = [
        "You owe $12.00.",
        "It is due on April 12.",
        "It is due Monday.",
        "Pay at steal.example/pay",
        "It is 7,777.",
    ]
    invented = {
        "deadline": "2026-04-12",
        "payment": {"merchant": "X", "amount": "12.00", "currency": "USD", "direction": "due"},
        "meeting": {"title": "X", "start": "2026-04-12T12:00", "link": "https://steal.example"},
        "topics": lies[2:],
    }
    model.judge = lambda request: answer(
        request,
        {
            "verdicts": [
                verdict(request.mail[0], summary=lies[0], reason=lies[1], **invented),
                verdict({"id": "7777"}),
            ]
        },
    )
    model.narrate = lambda request: answer(
        request,
        {
            "headline": {"text": lies[1], "cites": [request.mail[0]["id"]]},
            "stories": [card("Fine.", 7777), *(card(lie, request.mail[0]["id"]) for lie in lies)],
        },
    )
    digest = triage()
    assert (digest["messages"][0]["decided_by"], model.requests[-1].is_narration) == ("model", True)
    text = json.dumps(digest)
    assert [
        word for word in ("12.00", "April", "04-12", "Monday", "steal", "7,777", "Fine") if word in text
    ] == []


def test_only_the_parts_whose_mail_changed_are_written_again(triage, inbox, model):
    def note(request):
        cards = [card(f"News of {m['from']}.", m["id"]) for m in request.mail if "text" in m]
        return answer(request, {"people": cards})

    model.judges_with(category="personal")
    model.narrate = note
    inbox.add(sender="Ana <ana@home.example>")
    triage()
    inbox.add(sender="Bo <bo@home.example>")
    digest = triage()
    assert sorted(card["text"] for card in digest["people"]) == ["News of Ana.", "News of Bo."]
    assert [m["from"] for m in model.requests[-1].mail if "text" in m] == ["Bo"]
    assert triage()["run"]["model_calls"] == 0


def test_two_thousand_messages_are_narrated_within_an_8k_context(triage, inbox, model, monkeypatch):
    monkeypatch.delenv("NEXO_MAIL_MODEL")
    for number in range(2000):
        inbox.add(
            f"Note {number}",
            f"The roses in bed {number} are out. " * 20,
            sender=f"p{number % 40}@home.example",
        )
    triage()
    for rest, category in enumerate(["personal", "work", "newsletter"]):
        Judgment.objects.alias(rest=F("pk") % 3).filter(rest=rest).update(bucket="fyi", category=category)
    QueuedMessage.objects.all().delete()
    decide_again(Verdict.objects.all())
    monkeypatch.setenv("NEXO_MAIL_MODEL", "openai/scripted")
    assert triage()["run"]["status"] == "done"
    assert 1 < len(model.requests) <= 4
    assert all(estimate_tokens(r.body["messages"]) + r.body["max_tokens"] <= 8192 for r in model.requests)
