"""Tests the triage workflow: failing sources, parallel jobs, events and scheduled runs."""

import json
import threading
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from apps.core.models import Preferences
from apps.mail.connectors.files import FileConnector
from apps.mail.models import Source
from apps.mail.sources import file_source
from apps.pipeline import starting
from apps.runs import inline
from apps.runs.models import Event, Run
from tests.support.concurrency import sources_at_work
from tests.support.mail import ME, Inbox, by_subject
from tests.support.scripted_model import Failure, all_fyi
from tests.support.waiting import wait_for


def statuses(digest):
    return [source["status"] for source in digest["sources"]]


def test_a_missing_path_is_skipped_with_its_reason_and_not_kept(triage, inbox, tmp_path):
    inbox.add()
    digest = triage(tmp_path / "typo.mbox", inbox.path)
    assert (statuses(digest), digest["counts"]["total"]) == (["skipped", "done"], 1)
    assert digest["sources"][0]["reason"] == f"{tmp_path / 'typo.mbox'} does not exist; check the path."
    assert digest["headline"] == "This briefing is incomplete: typo.mbox could not be read in full."
    assert Source.objects.get().name == "inbox"


def test_a_run_in_which_no_source_could_be_read_exits_with_1(triage, cli, tmp_path):
    assert statuses(triage(tmp_path / "typo.mbox", status=1)) == ["skipped"]
    outcome = cli("triage")
    assert (outcome.status, "source add" in outcome.err) == (1, True)


def test_a_source_whose_check_raises_is_still_tried(triage, inbox, monkeypatch):
    inbox.add()
    triage()
    inbox.add()
    monkeypatch.setattr(FileConnector, "unavailable", lambda self: 1 / 0)
    digest = triage()
    assert (statuses(digest), digest["counts"]["total"]) == (["done"], 2)
    assert "ZeroDivisionError" in Event.objects.get(type="source.check_failed").data["reason"]


def test_a_source_that_raises_is_an_event_and_the_run_is_done(triage, inbox, tmp_path, monkeypatch):
    broken = Inbox(tmp_path / "broken")
    inbox.add()
    fetch = FileConnector.fetch
    monkeypatch.setattr(
        FileConnector,
        "fetch",
        lambda self, *a: {}["mail text"] if self.root == broken.path else fetch(self, *a),
    )
    digest = triage(broken.path, inbox.path)
    assert (statuses(digest), digest["run"]["status"]) == (["failed", "done"], "done")
    event = Event.objects.get(type="source.failed")
    assert (event.data["source"], "mail text" in event.text) == ("broken", False)


def test_any_other_error_fails_the_run_with_a_sentence(cli, inbox, monkeypatch):
    inbox.add()
    monkeypatch.setattr("apps.pipeline.reconcile.gather", lambda *arguments, **options: 1 / 0)
    outcome = cli("triage", inbox.path)
    assert (outcome.status, outcome.out, Run.objects.get().status) == (1, "", "failed")
    assert "An unexpected ZeroDivisionError stopped it; see" in outcome.err
    assert "Traceback" not in outcome.err


@pytest.mark.parametrize("slots", [2, 3])
def test_three_sources_overlap_and_never_exceed_the_bound(triage, cli, model, tmp_path, slots):
    Preferences.objects.update_or_create(pk=1, defaults={"slots": slots})
    inboxes = [Inbox(tmp_path / name) for name in "abc"]
    for inbox in inboxes:
        inbox.fill(30)
    model.judge = lambda request: time.sleep(1) or all_fyi(request)
    digest = triage(*(inbox.path for inbox in inboxes))
    moments = list(sources_at_work(cli("logs", digest["run"]["id"], "--format", "json").json))
    assert max(map(len, moments)) == model.most_in_flight == slots
    # Not all three for certain: the source that syncs first may take two slots.
    assert max(len(set(sources)) for sources in moments) >= min(slots, 2)
    judged = [message["subject"] for batch in model.batches for message in batch.mail]
    assert sorted(judged) == sorted(by_subject(digest))


def test_one_large_inbox_uses_every_slot(triage, inbox, model):
    inbox.fill(72)
    all_three = threading.Barrier(3, timeout=30)
    model.judge = lambda request: (all_three.wait(), all_fyi(request))[1]
    assert {message["decided_by"] for message in triage()["messages"]} == {"model"}
    assert len(model.batches) == 3


def test_events_count_what_the_database_holds_and_quote_no_mail(triage, inbox, model):
    inbox.add("Zebra subject", "Zebra body for $5.00?", sender="Zebra Person <zebra@firm.example>")
    inbox.add("Ignored")
    model.judge = lambda request: json.dumps(
        [{"id": "1", "bucket": "fyi", "summary": "Zebra 77"}] if len(request.mail) > 1 else "All done!"
    )
    triage()
    assert Event.objects.get(type="source.done").data == {"source": "inbox", "verdicts": 2, "by_model": 1}
    assert "zebra" not in json.dumps(list(Event.objects.values("text", "data"))).lower()


def test_a_background_run_publishes_when_its_time_is_up_and_another_goes_on(database, inbox, model):
    Preferences.objects.update_or_create(pk=1, defaults={"slots": 1, "addresses": ME})
    inbox.fill(28, at=timezone.now() - timedelta(hours=1))
    file_source(str(inbox.path)).save()

    def slow(request):
        Event.objects.filter(type="batch.started").update(at=timezone.now() - timedelta(minutes=11))
        return all_fyi(request)

    model.judge = slow
    first = inline.drive(starting.start_in_background("schedule"))
    digest = json.loads(first.artifacts.get(name="digest.json").content)
    assert digest["notices"] == ["The model has 4 messages left to judge; built-in verdicts stand in."]
    second = inline.drive(wait_for(starting.active_triage))
    assert (second.payload["trigger"], second.result["continues"]) == ("backlog", False)
    assert [len(batch.mail) for batch in model.batches] == [24, 4]


def test_a_run_whose_model_only_timed_out_starts_no_other(database, inbox, model):
    inbox.add(at=timezone.now() - timedelta(hours=1))
    file_source(str(inbox.path)).save()

    def hangs(request):
        Event.objects.filter(type="batch.started").update(at=timezone.now() - timedelta(minutes=11))
        return Failure(408, "Timed out")

    model.judge = hangs
    result = inline.drive(starting.start_in_background("schedule")).result
    assert (result["continues"], "did not reply in time" in result["judging_fault"]) == (False, True)


def test_the_schedule_starts_nothing_on_top_of_a_run_or_without_a_source(database, inbox):
    assert starting.start_in_background("schedule") is None
    file_source(str(inbox.path)).save()
    assert (
        starting.start_in_background("button")
        == starting.start_in_background("schedule")
        == Run.objects.get()
    )
