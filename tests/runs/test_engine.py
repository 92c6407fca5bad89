"""Tests how runs and their jobs start, pause, resume, fail and recover."""

import threading
import time
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from apps.core.models import Preferences
from apps.runs import engine, events, inline, leases, lifecycle, recovery, registry
from apps.runs.context import RunContext, Stopped, Suspended
from apps.runs.models import Job, Run
from apps.runs.tasks import perform_job

pytestmark = pytest.mark.usefixtures("database")


@pytest.fixture
def start(monkeypatch):
    def begin(function, *steps, exclusive=False):
        monkeypatch.setitem(registry.WORKFLOWS, "test", registry.Workflow("test", function, exclusive))
        for step in steps:
            monkeypatch.setitem(registry.STEPS, step.__name__, step)
        return lifecycle.start("test", {"n": 2}, inline=True)

    return begin


def types(run):
    return list(run.events.values_list("type", flat=True))


def expire(job):
    Job.objects.filter(pk=job.pk).update(lease_until=timezone.now() - timedelta(seconds=1))


def test_a_run_keeps_its_result_events_and_artifacts(start):
    def workflow(run):
        run.save_artifact("note.txt", b"{{ verbatim }}")
        return {"double": run.payload["n"] * 2}

    run = inline.drive(start(workflow))
    assert (run.status, run.result) == ("done", {"double": 4})
    assert types(run) == ["run.queued", "run.running", "artifact.saved", "run.done"]
    assert run.artifacts.get().content == b"{{ verbatim }}"


def test_spawned_steps_fill_the_pool_but_never_exceed_it(start):
    Preferences.objects.update_or_create(pk=1, defaults={"slots": 2})
    pair, at_work, most = threading.Barrier(2, timeout=20), [], []

    def work(run, number):
        at_work.append(number)
        pair.wait()
        time.sleep(0.1)
        most.append(len(at_work))
        at_work.remove(number)

    def workflow(run):
        for number in range(6):
            run.spawn(f"work:{number}", work, number=number)
        run.join()
        return {"finished": len(most)}

    assert inline.drive(start(workflow, work)).result == {"finished": 6}
    assert max(most) == 2


def test_a_resumed_run_skips_its_checkpoints(start):
    computed, seen = [], []

    def workflow(run):
        seen.append(run.checkpoint("pair", lambda: computed.append(1) or (1, 2)))
        if len(seen) == 1:
            raise Suspended("Later.")
        return {}

    run = inline.drive(start(workflow))
    assert (run.status, run.reason) == ("suspended", "Later.")
    assert inline.drive(lifecycle.resume(run, inline=True)).status == "done"
    assert (computed, seen) == ([1], [[1, 2], [1, 2]])


def test_an_unexpected_error_fails_the_run_without_its_text_and_is_raised_again(start):
    def workflow(run):
        raise KeyError("words from a message")

    run = start(workflow)
    with pytest.raises(KeyError):
        perform_job(run.jobs.get().pk)
    run.refresh_from_db()
    assert run.status == "failed"
    assert "KeyError" in run.reason
    assert "words from" not in run.reason
    assert not Job.objects.exclude(slot=None).exists()


def test_a_late_finish_cannot_undo_a_cancel(start):
    def workflow(run):
        lifecycle.cancel(run.run)
        return {"late": True}

    run = inline.drive(start(workflow))
    assert (run.status, run.result, types(run)[-1]) == ("cancelled", None, "run.cancelled")


def test_a_task_delivered_twice_works_once(start):
    passes = []
    job = start(lambda run: passes.append(1) or {}).jobs.get()
    perform_job(job.pk)
    perform_job(job.pk)
    assert passes == [1]


def test_one_exclusive_run_is_active_at_a_time_and_a_suspended_one_holds_nothing(start):
    def workflow(run):
        raise Suspended

    first = start(workflow, exclusive=True)
    with pytest.raises(lifecycle.AlreadyActive):
        start(workflow, exclusive=True)
    inline.drive(first)
    start(workflow, exclusive=True)
    with pytest.raises(lifecycle.AlreadyActive):
        lifecycle.resume(first)


def test_a_command_does_not_wait_for_a_run_that_nothing_is_running(start):
    dead = start(dict, exclusive=True)
    Run.objects.update(heartbeat_at=timezone.now() - 2 * leases.LEASE)
    fresh = inline.when_free(lambda: start(dict, exclusive=True), on_wait=lambda: None)
    dead.refresh_from_db()
    assert (dead.status, fresh.status) == ("interrupted", "queued")


def test_an_expired_lease_is_taken_over_and_its_former_holder_may_not_write(start):
    run = start(lambda run: {})
    lifecycle.move(run, ["queued"], "running")
    former = leases.claim(run.jobs.get().pk)
    assert leases.claim(former.pk) is None
    expire(former)
    recovery.release_expired_leases()
    successor = leases.claim(former.pk)
    with pytest.raises(Stopped):
        RunContext(former).emit("late", "Too late.")
    engine.perform(successor)
    assert types(run) == ["run.queued", "run.running", "job.lost", "run.done"]


def test_a_job_that_keeps_killing_its_worker_fails_the_run(start):
    run = start(dict)
    for _ in range(recovery.MAX_LOST_LEASES):
        expire(leases.claim(run.jobs.get().pk))
        recovery.release_expired_leases()
    run.refresh_from_db()
    assert run.status == "failed"


def test_concurrent_writers_leave_no_gap_in_the_events(start):
    run = start(dict)

    def write(writer):
        for number in range(25):
            events.emit(run.pk, "note", "A note.", writer=writer, number=number)
        connection.close()

    writers = [threading.Thread(target=write, args=[writer]) for writer in range(8)]
    for thread in writers:
        thread.start()
    for thread in writers:
        thread.join()
    assert list(run.events.values_list("seq", flat=True)) == list(range(1, 202))


def test_runs_logs_and_cancel_commands(start, cli):
    done, queued = inline.drive(start(lambda run: {})), start(dict)
    assert cli("cancel", queued.pk).status == 0
    listed = [(run["id"], run["status"]) for run in cli("runs", "--format", "json").json]
    assert listed == [(queued.pk, "cancelled"), (done.pk, "done")]
    log = cli("logs", done.pk, "--format", "json").json
    assert [(event["seq"], event["type"]) for event in log] == [
        (1, "run.queued"),
        (2, "run.running"),
        (3, "run.done"),
    ]
    assert {"at", "data"} <= set(log[0])
    refused = cli("cancel", done.pk)
    assert (refused.status, "already ended" in refused.err) == (1, True)
