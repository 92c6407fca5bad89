"""Tests that a scheduled sync waits for the network, as after a machine wakes."""

from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from django.utils import timezone

from apps.mail.models import Source
from apps.pipeline import sync
from apps.pipeline.outcomes import planned_sources
from apps.pipeline.starting import start_triage
from apps.runs import inline, lifecycle
from apps.runs.models import ACTIVE, Event, Run, Status
from tests.support.dovecot import PASSWORD
from tests.support.hey import entry
from tests.support.imap_proxy import HangUp, Proxy
from tests.support.mail import recent

pytestmark = pytest.mark.slow


@pytest.fixture
def clock(database, monkeypatch):
    """Passes only in the pauses between attempts, and calls `on_pause` in each."""

    def sleep(seconds):
        clock.now += seconds
        clock.on_pause()

    clock = SimpleNamespace(now=0, on_pause=lambda: None, sleep=sleep, monotonic=lambda: clock.now)
    monkeypatch.setattr(sync, "time", clock)
    return clock


class LateProxy(Proxy):
    """Refuses connections until it is entered."""

    def server_activate(self):
        pass

    def __enter__(self):
        self.socket.listen()
        return super().__enter__()


@pytest.fixture
def server(dovecot, database):
    server = LateProxy(dovecot.account(recent("Plan", "Could you review it?")))
    source = Source(name="mail", kind="imap", target=server.url)
    source.set_secret(PASSWORD)
    source.save()
    with ExitStack() as stack:
        stack.callback(server.server_close)
        server.come_up = lambda: stack.enter_context(server)
        yield server


def triage(trigger):
    return inline.drive(start_triage(planned_sources(Source.objects.all()), trigger, inline=True))


def outcome(trigger):
    (source,) = triage(trigger).result["sources"]
    return source["status"], source["messages"]


def test_the_schedule_waits_for_a_server_that_comes_up_late(server, clock):
    clock.on_pause = lambda: clock.now == 30 and server.come_up()
    assert (outcome("schedule"), clock.now) == (("done", 1), 30)
    (waiting,) = Event.objects.filter(type__in=["source.waiting", "source.failed"])
    assert "waiting for the network" in waiting.text
    assert Source.objects.get().failing_since is None


def test_the_wait_ends_and_the_source_fails_with_its_reason(server, clock):
    (source,) = triage("schedule").result["sources"]
    assert (source["status"], "cannot be reached" in source["reason"]) == ("failed", True)
    assert clock.now == sync.NETWORK_WAIT_SECONDS


def test_a_person_is_told_at_once(server, clock, cli):
    assert outcome("button") == ("failed", 0)
    assert "cannot be reached" in cli("triage").out
    assert clock.now == 0


def test_cancelling_ends_the_wait(server, clock):
    clock.on_pause = lambda: lifecycle.move(Run.objects.get(), ACTIVE, Status.CANCELLED, "Cancelled.")
    assert triage("schedule").status == Status.CANCELLED
    assert clock.now == sync.NETWORK_RETRY_SECONDS


def test_a_server_that_answers_and_hangs_up_is_not_waited_for(server, clock):
    def hang_up(command):
        raise HangUp

    server.on_command = hang_up
    server.come_up()
    assert (outcome("schedule"), clock.now) == (("failed", 0), 0)


@pytest.mark.parametrize("failure", [[6, "no route", 2], [7, "dial tcp: lookup failed", 2]])
def test_the_schedule_waits_for_hey(hey, cli, clock, failure):
    hey.add("News", entry("Just some news.", at=timezone.now()))
    assert cli("source", "add", "hey").status == 0
    hey.save(failures={"account list": failure})
    assert (outcome("schedule"), clock.now) == (("done", 1), 2 * sync.NETWORK_RETRY_SECONDS)
