"""Tests that a run survives killed workers and a restart of Redis."""

import json
import os
import random
import time

import pytest

from apps.core.models import Preferences
from apps.mail.models import Message, Source
from apps.mail.sources import file_source
from apps.pipeline.outcomes import planned_sources
from apps.pipeline.starting import start_triage
from apps.runs.models import Checkpoint, Run
from apps.triage.models import Judgment
from tests.support.mail import ME, NOW, Inbox, days_ago, invitation
from tests.support.scripted_model import answer, verdict
from tests.support.servers import Redis
from tests.support.waiting import wait_for
from tests.support.worker_forkserver import worker_forkserver

pytestmark = pytest.mark.slow

# `make bench` sets these, for many more kills.
KILLS = int(os.environ.get("TEST_KILLS", "10"))
ROUNDS = int(os.environ.get("TEST_KILL_ROUNDS", "1"))
QUICK_LEASES = {"NEXO_MAIL_LEASE_SECONDS": "2"}


def judge(request):
    def fields(subject):
        payment = {"merchant": "Shop", "amount": subject.split()[-1], "currency": "USD", "direction": "paid"}
        return {"bucket": "noise", "payment": payment} if "Receipt" in subject else {"bucket": "action"}

    time.sleep(0.05)
    return answer(request, {"verdicts": [verdict(m, **fields(m["subject"])) for m in request.mail]})


@pytest.fixture
def begin(database, model, tmp_path):
    """Starts a run over two inboxes that nothing has read yet."""
    model.judge = judge
    Preferences.add_addresses([ME])
    for offset, name in enumerate(["home", "work"]):
        inbox = Inbox(tmp_path / name)
        for number in range(10 + offset, 30, 2):
            at = days_ago(number / 10)
            inbox.add(f"Receipt {number}.50", f"You paid ${number}.50.", at=at)
            event = invitation(f":202603{number:02}T150000Z", uid=str(number))
            inbox.add(f"Planning {number}", "Can you come?", at=at, calendar=event)
        file_source(str(inbox.path)).save()

    def start():
        Message.objects.all().delete()
        Checkpoint.objects.all().delete()
        Source.objects.update(cursor={})
        model.requests.clear()
        return start_triage(planned_sources(Source.objects.all()), "button", now=NOW)

    return start


def reaches(run, seq):
    deadline = time.monotonic() + 60
    while Run.objects.get(pk=run.pk).last_seq < seq and Run.objects.get(pk=run.pk).is_active:
        assert time.monotonic() < deadline
        time.sleep(0.002)


def outcome(run):
    """Its messages, money and schedule, with subjects for ids, which depend on the order of arrival."""
    wait_for(lambda: run.refresh_from_db() or not run.is_active)
    assert run.status == "done", run.reason
    assert list(run.events.values_list("seq", flat=True)) == list(range(1, run.last_seq + 1))
    digest = json.loads(run.artifacts.get(name="digest.json").content)
    subjects = {message.pop("id"): message["subject"] for message in digest["messages"]}
    for line in [*digest["schedule"], *digest["money"][0]["payments"]]:
        line["messages"] = [subjects[pk] for pk in line["messages"]]
    for lines in (digest["messages"], digest["money"][0]["payments"]):
        lines.sort(key=json.dumps)
    return [digest[part] for part in ("messages", "money", "schedule")]


@pytest.mark.parametrize("seed", range(4, 4 + ROUNDS))
def test_a_run_survives_its_worker_being_killed_at_any_point(begin, model, seed):
    with worker_forkserver(**QUICK_LEASES) as workers:
        workers.start_worker()
        expected = messages, money, schedule = outcome(undisturbed := begin())
        assert (len(messages), len(money[0]["payments"]), len(schedule)) == (40, 20, 18)
        assert {message["decided_by"] for message in messages} == {"model"}
        stages, chance = set(), random.Random(seed)
        for seq in sorted(chance.sample(range(2, undisturbed.last_seq - 2), KILLS)):
            reaches(run := begin(), seq)
            time.sleep(chance.random() / 100)
            workers.kill_worker()
            stages.add(run.events.last().type.partition(".")[0])
            stored = set(Judgment.objects.exclude(model="").values_list("message__subject", flat=True))
            asked = len(model.batches)
            workers.start_worker()
            assert outcome(run) == expected, f"killed after event {seq}"
            assert not stored & {m["subject"] for batch in model.batches[asked:] for m in batch.mail}
    assert {"source", "model"} <= stages
    assert Run.objects.filter(events__type="job.lost").distinct().count() >= KILLS - 3


def test_a_run_survives_a_restart_of_redis(begin, model):
    with Redis() as redis, worker_forkserver(REDIS_URL=redis.url, **QUICK_LEASES) as workers:
        workers.start_worker()
        expected = outcome(begin())
        for seq in (3, 14):
            reaches(run := begin(), seq)
            assert Run.objects.get(pk=run.pk).is_active
            redis.restart()
            assert outcome(run) == expected
            assert sum(len(batch.mail) for batch in model.batches) == 40
