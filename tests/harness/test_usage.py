"""Tests a model's cost, daily caps and Retry-After, through whole runs."""

import json
from datetime import date

import pytest
from django.db.models import F

from apps.core.models import Preferences
from apps.harness.models import Usage
from apps.runs.models import Run
from tests.support.scripted_model import Failure

pytestmark = pytest.mark.slow


@pytest.fixture
def two_batches(database, inbox):
    Preferences.objects.update_or_create(pk=1, defaults={"slots": 1})
    for number in range(26):
        inbox.add(f"Note {number}")


@pytest.fixture
def hosted(model, monkeypatch):
    monkeypatch.setenv("NEXO_MAIL_MODEL", "openai/gpt-4o")


def by_model(digest):
    return sum(message["decided_by"] == "model" for message in digest["messages"])


def test_a_run_shows_its_cost_if_the_price_is_known(triage, inbox, model, monkeypatch, cli, reader):
    inbox.add("First")
    assert triage()["run"]["cost"] is None
    monkeypatch.setenv("NEXO_MAIL_MODEL", "openai/gpt-4o")
    inbox.add("Second")
    run = triage()["run"]
    asked = [
        request.body for request in (*model.trials, *model.requests) if request.body["model"] == "gpt-4o"
    ]
    listed = sum(len(json.dumps(body)) // 4 * 2.5e-6 + 100 * 10e-6 for body in asked)  # gpt-4o's prices
    assert float(run["cost"]) == pytest.approx(listed, abs=1e-4)
    assert run["cost"] in cli("runs").out
    for page in ("/runs/", f"/runs/{run['id']}/"):
        assert f"${run['cost']}" in reader.get(page).text


def test_past_the_cap_first_verdicts_stand_until_tomorrow(two_batches, triage, cli, model, hosted):
    cli("model", "trust", "openai/gpt-4o")
    Preferences.objects.update(daily_tokens=1000)
    digest = triage()
    assert (len(model.requests), by_model(digest), digest["run"]["status"]) == (1, 24, "done")
    assert "cap of 1,000 tokens" in digest["notices"][0]
    Run.objects.all().delete()
    assert (by_model(triage()), len(model.requests)) == (24, 1)

    Usage.objects.update(day=date(2020, 1, 1))
    digest = triage()
    assert (by_model(digest), digest["run"]["status"]) == (26, "done")  # and the narration is capped
    assert "plain extracts" in digest["notices"][0]


def test_the_cap_on_dollars_stops_only_a_model_that_costs(triage, inbox, model, hosted, monkeypatch):
    inbox.add("First")
    triage()
    Usage.objects.update(dollars=F("dollars") + 5)
    inbox.add("Second")
    digest = triage()
    assert (digest["run"]["model_calls"], by_model(digest)) == (0, 1)
    assert "cap of $5.00" in digest["notices"][0]
    monkeypatch.setenv("NEXO_MAIL_MODEL", "openai/my-own")
    assert by_model(triage()) == 2


@pytest.mark.parametrize("after", [3600, "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_retry_after_holds_for_other_batches_and_runs(two_batches, triage, model, after):
    model.judge = lambda request: Failure(429, "Later", {"Retry-After": after})
    for _ in range(2):
        assert "rate limit or quota; try in" in triage()["notices"][0]
    assert len(model.requests) == 1
