"""Tests the source agent's prompt, and which mail is not sent to the model."""

import pytest

from apps.core.models import Preferences
from apps.skills.models import Skill
from tests.support.mail import BULK, ME, by_subject, days_ago
from tests.support.scripted_model import answer, verdict

FILLER = "The weather stayed mild all along the coast. " * 30


def shown(model):
    return {message["subject"]: message for batch in model.batches for message in batch.mail}


def add_offers(inbox, count):
    for number in range(count):
        text = "Shop our spring range now, with 20% off everything. Unsubscribe here."
        inbox.add(f"Sale {number}", text, sender=f"offers@shop{number}.example", headers=BULK)


def test_it_is_told_who_reads_and_how_they_are_addressed(triage, inbox, model):
    Preferences.objects.update_or_create(pk=1, defaults={"name": "Robin Vale", "about": "I chair the club."})
    crowd = ", ".join(f"member{number}@club.example" for number in range(40))
    inbox.add("Mine")
    inbox.add("Crowd", to=f"{crowd}, {ME}")
    inbox.add("Copy", to="bo@firm.example", headers={"Cc": ME})
    inbox.add("Hello", sender=ME, to="ana@firm.example", at=days_ago(9))
    triage()
    assert {subject: message.get("to") for subject, message in shown(model).items()} == {
        "Mine": None,
        "Crowd": "the reader and 40 others",
        "Copy": "the reader in Cc, and 1 other",
    }
    mine = shown(model)["Mine"]
    assert (mine["relation"], mine["sent"]) == ("the reader writes to them", "Thu 2026-03-12 07:00 CDT")
    heading = model.batches[0].prompt.splitlines()[0]
    assert all(words in heading for words in ("Robin Vale", "I chair the club.", "America/Chicago"))


def test_a_threads_new_messages_go_together_after_a_line_on_what_came_before(triage, inbox, model):
    inbox.add("Roof", "The roof leaks.", sender=ME, to="ana@firm.example", at=days_ago(5), message_id="1@x")
    inbox.add("Re: Roof", "Which side?", at=days_ago(4), message_id="2@x", replies_to="1@x")
    inbox.add("Other", at=days_ago(3.5))
    inbox.add("RE: Roof", "And since when?", at=days_ago(3), message_id="3@x", replies_to="2@x")
    inbox.add("Re: Roof", "North.", sender=ME, to="ana@firm.example", at=days_ago(2), replies_to="3@x")
    triage()
    first, second = shown(model)["Re: Roof"], shown(model)["RE: Roof"]
    assert (first["earlier"], first["answered"]) == ("The reader: The roof leaks.", True)
    assert (second["follows"], int(second["id"])) == (first["id"], int(first["id"]) + 1)


def test_forwarded_text_is_apart_boilerplate_is_out_and_a_consequence_is_in(triage, inbox, model):
    header = "---------- Forwarded message ---------\nFrom: Bo <bo@x.example>\nSubject: Keys\n\n"
    inbox.add("Fwd: Keys", f"For your information.\n\n{header}Could you return the keys?")
    footer = "\n\nYou are receiving this email because you signed up. Unsubscribe here."
    inbox.add("Locker", f"About your locker. {FILLER}Its contents will be removed. {FILLER}")
    inbox.add("Short", f"The pool is closed for cleaning, and the sauna stays open as usual.{footer}")
    triage()
    forward = shown(model)["Fwd: Keys"]
    assert (forward["text"], forward["forwarded"]) == ("For your information.", "Could you return the keys?")
    assert "Its contents will be removed." in shown(model)["Locker"]["text"]
    assert "nsubscribe" not in shown(model)["Short"]["text"]


def test_reading_one_body_sends_that_message_alone(triage, inbox, model):
    inbox.fill(5)
    inbox.add("Long", f"Opening words. {FILLER}A closing detail.")
    model.judge = lambda request: answer(request, {"verdicts": [verdict(m, read=True) for m in request.mail]})
    assert {message["decided_by"] for message in triage()["messages"]} == {"model"}
    first, (again,) = (batch.mail for batch in model.batches)
    assert (len(first), "closing detail" in str(first), "closing detail" in again["text"]) == (6, False, True)


def test_plain_mailings_get_no_call_beyond_a_sample(triage, inbox, model):
    add_offers(inbox, 30)
    model.judges_with(bucket="noise", category="other")
    assert (triage()["notices"], len(shown(model))) == ([], 6)
    assert triage()["run"]["model_calls"] == 0


@pytest.mark.parametrize("wish", ["interest", "skill"])
def test_an_interest_or_a_skill_still_reaches_them(triage, inbox, model, wish):
    if wish == "interest":
        Preferences.objects.update_or_create(pk=1, defaults={"interests": "spring range"})
    else:
        Skill.objects.filter(name="email-triage").update(instructions="Sale 17 is from my own shop, so fyi.")
    add_offers(inbox, 30)
    model.judge = lambda request: answer(
        request,
        {"verdicts": [verdict(m, bucket="fyi" if "17" in m["subject"] else "noise") for m in request.mail]},
    )
    assert (by_subject(triage())["Sale 17"]["bucket"], len(shown(model))) == ("fyi", 30)
