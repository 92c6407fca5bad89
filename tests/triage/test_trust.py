"""Tests a model's trial, the checks during runs, and what setting it aside restores."""

import random

import pytest

from apps.harness.models import LanguageModel
from apps.runs.models import Event
from apps.skills.models import Skill
from apps.triage.choices import BUCKETS
from apps.triage.trust.faults import ComparedJudgments, fault_in
from tests.support.mail import BULK, ME, NOW, by_subject, days_ago
from tests.support.scripted_model import Failure, ScriptedModel, all_fyi, answer, verdict
from tests.support.waiting import free_port

pytestmark = pytest.mark.slow

THINGS = ["lease", "budget", "permit", "invoice", "contract", "timetable", "survey", "manuscript"]
PEOPLE = ["Ana Ruiz", "Bo Lind", "Cy Marsh", "Di Okafor", "Ed Voss", "Flo Tan", "Gus Hale", "Ida Berg"]
NEWS = ["roses bloomed", "harbour froze", "choir toured", "puppy arrived"]
COMPARED = ("subject", "bucket", "decided_by", "summary", "deadline", "payment", "meeting", "unsure")


@pytest.fixture
def mixed(inbox):
    """Fills the inbox, and returns each subject's right bucket."""
    right = {}
    for number, (thing, name) in enumerate(zip(THINGS, PEOPLE, strict=True)):
        person, at = f"{name} <{name.split()[0].lower()}@firm{number}.example>", days_ago(number / 2)
        inbox.add(f"The {thing}", f"Hi Robin, could you sign the {thing} by Friday?", sender=person, at=at)
        offer = "Shop our spring range now, with 20% off everything. Unsubscribe here."
        inbox.add(f"Sale {number}", offer, sender=f"offers@shop{number}.example", headers=BULK, at=at)
        right |= {f"The {thing}": "action", f"Sale {number}": "noise"}
        for news in NEWS[number : number + 1]:
            inbox.add(news.title(), f"Our {news} last week, which was lovely.", sender=person, at=at)
            right[news.title()] = "fyi"
    inbox.add("Receipt", "You were charged $12.50. Thank you.", sender="no-reply@cafe.example")
    return right | {"Receipt": "noise"}


def judging(bucket_of, shift=0, summary=True):
    def judge(request):
        verdicts = [
            verdict(m, bucket=bucket_of(m["subject"]), summary=m["text"] if summary else "Judged.")
            | {"id": str((at + shift) % len(request.mail) + 1)}
            for at, m in enumerate(request.mail)
        ]
        return answer(request, {"verdicts": verdicts})

    return judge


def essence(digest):
    messages = [[message[name] for name in COMPARED] for message in digest["messages"]]
    return messages, *(digest[name] for name in ("headline", "action", "money", "schedule", "stories"))


@pytest.fixture
def without_model(triage, mixed, model, monkeypatch):
    with monkeypatch.context() as no_model:
        no_model.delenv("NEXO_MAIL_MODEL")
        return triage()


def bad_judge(kind, right):
    chance = random.Random(1)
    return {
        "random": judging(lambda subject: chance.choice(BUCKETS)),
        "shifted": judging(right.get, shift=1),
        "shifted without summaries": judging(right.get, shift=1, summary=False),
    }.get(kind) or judging(lambda subject: kind)


@pytest.mark.parametrize("kind", [*BUCKETS, "random", "shifted", "shifted without summaries"])
def test_a_bad_model_that_passed_its_trial_changes_nothing_and_is_named(
    triage, model, mixed, without_model, kind
):
    model.judge = bad_judge(kind, mixed)
    digest = triage()
    assert essence(digest) == essence(without_model)
    assert "openai/scripted is set aside" in digest["notices"][0]
    assert triage()["run"]["model_calls"] == 0


@pytest.mark.parametrize("sits", [judging(lambda subject: "action"), lambda request: "I like turtles."])
def test_one_that_fails_its_trial_at_first_use_sees_no_mail(triage, model, without_model, sits):
    model.sit_trial = sits
    digest = triage()
    assert (essence(digest), model.requests) == (essence(without_model), [])
    assert "of 12 sample messages rightly" in digest["notices"][0]


def test_a_good_model_overturns_the_classifier_freely(triage, inbox, model, mixed):
    overturned = {"The lease": "fyi", "The budget": "fyi", "The permit": "fyi", "The survey": "fyi"}
    for thing, name in zip(THINGS, PEOPLE, strict=True):
        inbox.add(
            f"Hint on the {thing}",
            f"The {thing} is still on your desk.",
            sender=f"{name[:2]}@{thing}.example",
        )
        overturned[f"Hint on the {thing}"] = "action"
    model.judge = judging((mixed | overturned).get)
    assert {subject: m["bucket"] for subject, m in by_subject(triage()).items()} == mixed | overturned


def test_a_summary_of_another_message_voids_its_batch(triage, inbox, model):
    inbox.add("Garden", "Our roses bloomed beside the greenhouse.")
    inbox.add("Harbour", "The ferry timetable changes in winter.")
    model.judge = judging({"Garden": "action", "Harbour": "noise"}.get, shift=1)
    assert {s: m["bucket"] for s, m in by_subject(triage()).items()} == {
        "Garden": "action",
        "Harbour": "noise",
    }
    assert "verdict to another" in Event.objects.get(type="batch.failed").text


@pytest.mark.parametrize("is_the_skills_doing", [True, False])
def test_a_skill_that_changes_the_policy_is_no_fault_of_the_models(triage, model, mixed, is_the_skills_doing):
    Skill.objects.filter(name="email-triage").update(instructions="I am on leave, so everything is fyi.")

    def judge(request):
        is_told = "on leave" in request.body["messages"][0]["content"]
        return judging(mixed.get if is_the_skills_doing and not is_told else lambda subject: "fyi")(request)

    model.judge = judge
    judges = {message["decided_by"] for message in triage()["messages"]}
    assert judges == {"model" if is_the_skills_doing else "builtin"}


@pytest.mark.parametrize("by", ["correction", "reply"])
def test_the_readers_corrections_and_replies_set_one_aside(triage, cli, inbox, model, mixed, by):
    buried = [f"The {thing}" for thing in THINGS[:5]]
    model.judge = judging((mixed | dict.fromkeys(buried, "noise")).get)
    judged = by_subject(triage())
    assert {judged[subject]["bucket"] for subject in buried} == {"noise"}
    for message in map(judged.get, buried):
        if by == "correction":
            cli("mark", message["id"], "action")
        else:
            to, parent = message["sender_email"], message["message_id"]
            inbox.add(f"Re: {message['subject']}", "Done.", sender=ME, to=to, replies_to=parent, at=NOW)
    assert "proved it wrong" in triage()["notices"][0]


def test_the_reader_can_overrule_at_no_cost_and_a_new_trial_starts_afresh(triage, cli, model, mixed):
    triage()
    assert cli("model", "trust", "openai/scripted").status == 0
    asked = len(model.batches)
    assert (triage()["counts"]["action"], len(model.batches)) == (0, asked)

    model.judge = judging(mixed.get)
    assert "passed its trial" in cli("model", "try", "openai/scripted").out
    assert triage()["counts"]["action"] == 0  # Trusted verdicts stay until they are judged again.


def test_removing_a_model_restores_the_builtin_verdicts(
    triage, cli, model, mixed, without_model, monkeypatch
):
    monkeypatch.delenv("NEXO_MAIL_MODEL")
    cli("model", "add", "mine", "openai/scripted", "--api-base", model.url)
    model.judge = judging((mixed | {"The lease": "fyi"}).get)
    assert by_subject(triage())["The lease"]["bucket"] == "fyi"
    assert cli("model", "remove", "mine").status == 0
    assert essence(triage()) == essence(without_model)


def test_judging_again_asks_anew_and_keeps_corrections_and_marks(triage, cli, inbox, model):
    for subject in ("Plain", "Corrected", "Done"):
        inbox.add(subject)
    first = by_subject(triage())
    cli("mark", first["Corrected"]["id"], "noise")
    cli("mark", first["Done"]["id"], "done")
    model.judges_with(bucket="action")
    again = cli("triage", "--now", NOW.isoformat(), "--judge-again", "--format", "json").json
    assert {subject: (m["bucket"], m["closed"]) for subject, m in by_subject(again).items()} == {
        "Plain": ("action", None),
        "Corrected": ("noise", None),
        "Done": ("action", "done"),
    }
    assert triage()["run"]["model_calls"] == 0


def test_judging_again_needs_a_model(cli, inbox):
    refused = cli("triage", inbox.path, "--judge-again")
    assert (refused.status, "model add" in refused.err) == (2, True)


def test_adding_one_says_how_it_compares_how_fast_it_is_and_what_it_costs(cli, model, monkeypatch):
    monkeypatch.delenv("NEXO_MAIL_MODEL")
    out = cli("model", "add", "big", "openai/gpt-4o", "--api-base", model.url).out
    for words in ("12 of 12 sample messages", "built-in classifier", "seconds a message", "costs about $"):
        assert words in out


def test_one_that_cannot_be_reached_is_added_and_tried_at_first_use(triage, cli, inbox, model, monkeypatch):
    monkeypatch.delenv("NEXO_MAIL_MODEL")
    monkeypatch.delenv("NEXO_MAIL_API_BASE")
    added = cli("model", "add", "late", "openai/scripted", "--api-base", f"http://127.0.0.1:{free_port()}")
    assert (added.status, "cannot be reached" in added.err, "first use" in added.out) == (0, True, True)
    LanguageModel.objects.update(api_base=model.url)
    inbox.add()
    assert (triage()["messages"][0]["decided_by"], len(model.trials)) == ("model", 1)


def test_a_rejected_request_is_no_failed_trial(cli, model):
    model.sit_trial = lambda request: Failure(400, "Unknown parameter")
    tried = cli("model", "try", "openai/scripted")
    assert (tried.status, "waits" in tried.out) == (1, True)


def test_a_model_that_errs_now_and_then_is_seldom_set_aside():
    """Each window is a fresh 100 messages, of which one clear case in 25 is missed."""
    chance, faults = random.Random(7), 0
    for _ in range(500):
        builtin = chance.choices(BUCKETS, (2, 3, 5), k=100)
        others = [[other for other in BUCKETS if other != bucket] for bucket in builtin]
        given = [
            chance.choice(o) if chance.random() < 0.04 else b for b, o in zip(builtin, others, strict=True)
        ]
        faults += bool(
            fault_in([ComparedJudgments(n, str(n), given[n], builtin[n], others[n]) for n in range(100)])
        )
    assert faults <= 2


@pytest.mark.parametrize("fact", ["payment", "meeting", "deadline"])
def test_one_that_denies_every_fact_of_a_kind_is_set_aside(triage, inbox, model, fact):
    text = {
        "payment": "Your invoice of $80.00 is due by March 20. Please pay it by then.",
        "meeting": "Your appointment is on March 18 at 2pm.",
        "deadline": "Could you sign it by March 20?",
    }[fact]
    for number, thing in enumerate(THINGS):
        inbox.add(f"Notice {number}", text, sender=f"billing@{thing}.example")
    model.judges_with(bucket="fyi" if fact == "meeting" else "action", absent=[fact])
    digest = triage()
    assert [message["subject"] for message in digest["messages"] if not message[fact]] == []
    assert f"8 of 8 {fact}s" in digest["notices"][0]


def test_one_id_at_two_addresses_is_two_models(triage, cli, inbox, model, monkeypatch):
    for name in ("NEXO_MAIL_MODEL", "NEXO_MAIL_API_BASE"):
        monkeypatch.delenv(name)
    inbox.add()
    cli("model", "add", "good", "openai/m", "--api-base", model.url)
    triage()
    with ScriptedModel() as other:
        other.sit_trial = other.judge
        assert "set aside" in cli("model", "add", "other", "openai/m", "--api-base", other.url).out
    digest = triage()
    assert (digest["messages"][0]["decided_by"], digest["run"]["model_calls"]) == ("model", 0)


def test_a_model_that_is_renamed_during_a_run_is_not_asked_under_its_old_name(
    triage, cli, inbox, model, monkeypatch
):
    monkeypatch.delenv("NEXO_MAIL_MODEL")
    inbox.add()
    cli("model", "add", "gpt-4o", "openai/private", "--api-base", model.url)
    model.judge = lambda request: LanguageModel.objects.update(alias="renamed") and all_fyi(request)
    assert triage()["run"]["status"] == "done"
    assert {request.body["model"] for request in model.requests} == {"private"}
