"""Tests what sender rules match, and how they change a verdict."""

import pytest
from django.core.exceptions import ValidationError

from apps.triage.models import SenderRule, Verdict
from tests.support.mail import BULK, by_subject

pytestmark = pytest.mark.usefixtures("database")


def rule(match, pattern, effect):
    made = SenderRule(match=match, pattern=pattern, effect=effect)
    made.full_clean()
    made.save()
    return made


@pytest.mark.parametrize(
    ("match", "pattern", "applies"),
    [
        ("address", " The Weekly <News@Mail.List.example> ", True),
        ("address", "other@mail.list.example", False),
        ("domain", "@List.example", True),
        ("domain", "st.example", False),
        ("list", "weekly.list.example", True),
        ("list", "weekly@list.example", True),
        ("list", "daily.list.example", False),
        ("keyword", "School  Trip", True),
        ("keyword", "spring issue", True),
        ("keyword", "rip", False),
        ("keyword", ".*", False),
    ],
)
def test_what_a_rule_matches(triage, inbox, match, pattern, applies):
    rule(match, pattern, "action")
    inbox.add("Spring issue", "Far down: the school\ntrip.", sender="news@mail.list.example", headers=BULK)
    (message,) = triage()["messages"]
    assert (message["bucket"], message["decided_by"]) == (
        ("action", "rule") if applies else ("noise", "builtin")
    )


def test_a_rule_applies_at_once_without_the_model_and_removing_it_restores_the_verdict(triage, inbox, model):
    inbox.add()
    triage()
    model.requests.clear()
    made = rule("domain", "firm.example", "noise")
    assert Verdict.objects.values_list("bucket", "decided_by").get() == ("noise", "rule")
    made.delete()
    assert Verdict.objects.values_list("bucket", "decided_by").get() == ("fyi", "model")
    assert not model.requests


def test_a_rule_wins_over_the_model(triage, inbox, model):
    rule("address", "ana@firm.example", "action")
    inbox.add()
    (message,) = triage()["messages"]
    assert (message["bucket"], message["decided_by"], message["summary"]) == ("action", "rule", "Judged.")


def test_the_narrowest_rule_wins_but_a_keyword_surfaces_through_a_mute(triage, inbox):
    rule("domain", "firm.example", "action")
    rule("address", "ana@firm.example", "mute")
    rule("keyword", "lease", "surface")
    inbox.add("Muted")
    inbox.add("Lease news")
    inbox.add("Colleague", sender="bo@firm.example")
    buckets = {subject: message["bucket"] for subject, message in by_subject(triage()).items()}
    assert buckets == {"Muted": "noise", "Lease news": "fyi", "Colleague": "action"}


def test_always_surface_is_action_if_it_asks_else_fyi_on_a_card_of_its_own(triage, inbox):
    rule("list", "weekly.list.example", "surface")
    inbox.add("Asks", "Could you bring a cake?", headers=BULK)
    inbox.add("Tells", "The hall has been painted.", headers=BULK)
    digest = triage()
    assert [[card["title"] for card in digest[name]] for name in ("action", "fyi", "radar")] == [
        ["Asks"],
        ["Tells"],
        [],
    ]


def test_muted_mail_never_reaches_the_model_but_an_urgent_one_gets_a_second_look(triage, inbox, model):
    rule("address", "ana@firm.example", "mute")
    inbox.add("Urgent", "Payment failed, service stops tomorrow.")
    inbox.add("Chatter")
    digest = triage()
    assert {s: (m["bucket"], m["unsure"]) for s, m in by_subject(digest).items()} == {
        "Urgent": ("noise", True),
        "Chatter": ("noise", False),
    }
    assert "second look" in digest["headline"]
    assert (model.requests, digest["notices"]) == ([], [])


def test_a_forged_sender_gains_nothing_from_a_rule(triage, inbox):
    rule("domain", "bank.example", "action")
    failed = {"Authentication-Results": "mx; dmarc=fail"}
    inbox.add("Account locked", "Please pay USD 300 now.", sender="help@bank.example", headers=failed)
    digest = triage()
    assert (len(digest["suspicious"]), digest["action"], digest["money"]) == (1, [], [])


@pytest.mark.parametrize(("match", "pattern"), [("address", "ana"), ("domain", "two words")])
def test_a_pattern_that_could_never_match_is_refused(match, pattern):
    with pytest.raises(ValidationError, match="looks like"):
        rule(match, pattern, "mute")
