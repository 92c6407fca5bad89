"""Tests the installed program as real processes: `serve`, workers, beat, `check`, Ctrl-C and `resume`."""

import json
import os
import shutil
import signal
import subprocess
import threading
import time
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.utils import timezone

from tests.support import servers
from tests.support.concurrency import sources_at_work
from tests.support.mail import Inbox
from tests.support.scripted_model import all_fyi
from tests.support.waiting import free_port, is_listening, wait_for

pytestmark = pytest.mark.slow

TRIAGE_NOW = "from apps.pipeline.starting import start_in_background; start_in_background('button')"
COUNT_WORKERS = "from apps.runs.models import Worker; print(Worker.objects.count())"


def children_of(process):
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
    return [int(pid) for pid, parent in map(str.split, listing.splitlines()) if int(parent) == process.pid]


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state) and not state.startswith("Z")


def add_inbox(installation, path, count):
    Inbox(path).fill(count, at=timezone.now() - timedelta(hours=1))
    installation.run("source", "add", path)


def ended_run(installation):
    return wait_for(lambda: next((run for run in installation.json("runs") if run["finished_at"]), None), 120)


@pytest.fixture
def stalls(model):
    """The model answers one batch, then hangs until the returned event is set."""
    go_on = threading.Event()
    model.judge = lambda request: (request is model.requests[0] or go_on.wait(120)) and all_fyi(request)
    yield go_on
    go_on.set()


def test_the_demo_triages_its_own_folder_and_ctrl_c_stops_everything(installation):
    installation.variables["DATABASE_URL"] = f"sqlite:///{installation.home}/must-not-be-used"
    server, link = installation.serve("--demo")
    real_home, installation.home = installation.home, installation.home / "demo"
    installation.variables = {"DATABASE_URL": "", "REDIS_URL": ""}
    run = ended_run(installation)
    assert (run["status"], run["result"]["counts"]["total"]) == ("done", 43)
    assert [source["name"] for source in run["result"]["sources"]] == ["Personal", "Work"]
    assert not (real_home / "must-not-be-used").exists()

    taken = installation.run("serve", "--bind", urlsplit(link).netloc, status=1)
    assert "choose another with --bind" in taken.stderr

    children = children_of(server)
    assert len(children) == 2
    server.send_signal(signal.SIGINT)
    assert server.wait(30) == 0
    assert not any(map(is_alive, children))
    assert not is_listening(urlsplit(link).port)
    assert "Traceback" not in server.stderr.read()


def test_the_worker_and_beat_end_even_if_serve_is_killed(installation):
    server, _ = installation.serve()
    children = children_of(server)
    assert len(children) == 2
    server.kill()
    wait_for(lambda: not any(map(is_alive, children)), 30)


def test_serve_starts_a_worker_or_beat_again_that_dies(installation, tmp_path):
    add_inbox(installation, tmp_path / "inbox", 1)
    server, link = installation.serve()
    assert installation.run("link").stdout.startswith(link.partition("/sign-in")[0])
    first = children_of(server)
    for pid in first:
        os.kill(pid, signal.SIGKILL)
    wait_for(lambda: len(set(children_of(server)) - set(first)) == 2)
    installation.python(TRIAGE_NOW)
    assert (ended_run(installation)["status"], server.poll()) == ("done", None)


def test_resume_right_after_a_kill_waits_for_the_lease(installation, model, stalls, tmp_path):
    add_inbox(installation, tmp_path / "inbox", 32)
    installation.variables["NEXO_MAIL_LEASE_SECONDS"] = "6"
    command = installation.start("triage")
    wait_for(lambda: len(model.batches) == 2)
    command.kill()
    stalls.set()
    resumed = installation.run("resume", "--format", "json")
    assert {message["decided_by"] for message in json.loads(resumed.stdout)["messages"]} == {"model"}


def test_a_daily_triage_is_made_up_once_after_a_late_start(installation, tmp_path):
    add_inbox(installation, tmp_path / "inbox", 1)
    installation.python(
        "from apps.core.triage_schedule import *; now = timezone.localtime(timezone=Preferences.load().zone);"
        "run_at([(now - timedelta(hours=hours, minutes=hours)).time() for hours in (6, 9)]);"
        "PeriodicTask.objects.update(last_run_at=now - timedelta(days=3))"
    )
    installation.serve()
    assert ended_run(installation)["payload"]["trigger"] == "schedule"
    time.sleep(6)  # Beat looks again after five seconds.
    assert len(installation.json("runs")) == 1


def test_beat_follows_an_edit_to_the_schedule(installation, tmp_path):
    add_inbox(installation, tmp_path / "inbox", 1)
    installation.start("worker")
    installation.start("beat")
    installation.python(
        "from django_celery_beat.models import *; task = PeriodicTask.objects.get();"
        "task.interval = IntervalSchedule.objects.create(every=2, period='seconds'); task.save()"
    )
    run = ended_run(installation)
    assert (run["status"], run["payload"]["trigger"]) == ("done", "schedule")


def test_two_workers_share_one_bound(installation, model, tmp_path):
    for name in "abc":
        add_inbox(installation, tmp_path / name, 36)
    installation.python("from apps.core.models import Preferences; Preferences.objects.update(slots=2)")
    assert (
        f"ready      broker: {'Redis' if servers.IN_USE else 'embedded'}" in installation.run("check").stdout
    )
    model.judge = lambda request: time.sleep(1) or all_fyi(request)
    installation.start("worker")
    installation.start("worker")
    installation.python(TRIAGE_NOW)
    assert ended_run(installation)["status"] == "done"
    events = installation.json("logs", 1)
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert max(len(set(sources)) for sources in sources_at_work(events)) == model.most_in_flight == 2
    judged = [message["subject"] for batch in model.batches for message in batch.mail]
    assert len(judged) == len(set(judged)) == 108


def test_a_pinned_source_is_read_by_its_own_worker_only(installation, hey, tmp_path):
    """Only the laptop has `hey`. On PostgreSQL and Redis it shares no folder with the others either."""
    add_inbox(installation, tmp_path / "inbox", 1)
    laptop = {"NEXO_MAIL_WORKER": "laptop", "PATH": os.environ["PATH"]}
    installation.run("source", "add", "hey", "--worker", "Laptop")
    installation.variables["PATH"] = os.environ["PATH"].partition(os.pathsep)[2]
    if servers.IN_USE:
        laptop["NEXO_MAIL_HOME"] = str(tmp_path / "laptop")
    assert "Its worker, laptop, is not running" in installation.run("check", status=1).stdout
    assert [source["status"] for source in installation.json("triage")["sources"]] == ["done", "skipped"]

    installation.start("worker")
    installation.start("worker", **laptop)
    wait_for(lambda: installation.python(COUNT_WORKERS) == "2")
    assert [source["status"] for source in installation.json("triage")["sources"]] == ["done", "done"]
    installation.python(TRIAGE_NOW)
    run = wait_for(lambda: (run := installation.json("runs")[0])["finished_at"] and run)
    assert [source["status"] for source in run["result"]["sources"]] == ["done", "done"]


def test_ten_ticks_that_piled_up_start_one_run(installation, tmp_path):
    add_inbox(installation, tmp_path / "inbox", 1)
    installation.python("from apps.pipeline.tasks import *; [scheduled_triage.delay() for _ in range(10)]")
    installation.start("worker")
    assert ended_run(installation)["payload"]["trigger"] == "schedule"
    time.sleep(2)
    assert len(installation.json("runs")) == 1


def test_beat_runs_once_after_sleeping_through_ten_ticks(installation, tmp_path):
    add_inbox(installation, tmp_path / "inbox", 1)
    installation.python(
        "from django_celery_beat.models import *; from datetime import *;"
        "PeriodicTask.objects.update(last_run_at=datetime.now(UTC) - timedelta(hours=10.5))"
    )
    installation.start("worker")
    installation.start("beat")
    assert ended_run(installation)["status"] == "done"
    time.sleep(2)
    assert len(installation.json("runs")) == 1


def test_ctrl_c_interrupts_a_triage_and_resume_finishes_it(installation, model, stalls, tmp_path):
    add_inbox(installation, tmp_path / "inbox", 32)
    command = installation.start("triage")
    next(line for line in command.stderr if "the model judged" in line)
    wait_for(lambda: len(model.batches) == 2)
    command.send_signal(signal.SIGINT)
    assert command.wait(20) == 130
    assert installation.json("runs")[0]["status"] == "interrupted"
    stalls.set()
    digest = installation.json("resume")
    assert ({message["decided_by"] for message in digest["messages"]}, len(model.batches)) == ({"model"}, 3)


def test_a_second_command_waits_for_the_first(installation, model, stalls, tmp_path):
    add_inbox(installation, tmp_path / "inbox", 32)
    first = installation.start("triage")
    wait_for(lambda: len(model.batches) == 2)
    second = installation.start("triage")
    assert second.stderr.readline() == "Waiting for the active triage to end.\n"
    stalls.set()
    assert (first.wait(60), second.wait(60)) == (0, 0)
    assert [run["model_calls"] for run in installation.json("runs")] == [0, 4]


def test_check_says_what_is_not_ready(installation, tmp_path):
    add_inbox(installation, tmp_path / "inbox", 1)
    shutil.rmtree(tmp_path / "inbox")
    installation.run(
        "model", "add", "local", "ollama_chat/small", "--api-base", f"http://127.0.0.1:{free_port()}"
    )
    installation.variables["REDIS_URL"] = f"redis://127.0.0.1:{free_port()}/0"
    source, model, broker, _ = installation.run("check", status=1).stdout.splitlines()
    assert source.startswith("NOT READY") and "does not exist" in source
    assert model.startswith("NOT READY") and "cannot be reached" in model
    assert broker.startswith("NOT READY") and "start Redis" in broker
