"""Tests syncs after a long break, an emptied folder, a wrong date or a stall, against Dovecot."""

import threading
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from apps.core.models import Preferences
from apps.mail.connectors import watchdog
from apps.mail.models import Message, Source
from apps.pipeline import sync
from apps.pipeline.outcomes import planned_sources
from apps.pipeline.starting import start_triage
from apps.runs import engine, inline, leases, lifecycle
from apps.runs.models import Job
from tests.support.imap_proxy import Proxy, Stall
from tests.support.mail import NOW, by_subject, days_ago, mail, open_actions, recent
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

REQUEST = "Could you sign it?"


@pytest.fixture
def proxy(dovecot, add):
    with Proxy(dovecot.account()) as proxy:
        add(proxy.url)
        yield proxy


@pytest.fixture
def deliver(proxy):
    def deliver(subject, text=REQUEST, *, days, **parts):
        proxy.account.deliver(mail(subject, text, at=days_ago(days), **parts), arrived=days_ago(days))

    return deliver


@pytest.fixture
def at(digest):
    return lambda days: digest("--now", days_ago(days).isoformat())


def status(digest):
    return digest["sources"][0]["status"]


@pytest.mark.parametrize(("window_days", "break_days"), [(None, 60), (7, 15), (7, 900)])
def test_all_that_came_in_a_break_is_read_and_listed_for_a_week(deliver, at, window_days, break_days):
    Preferences.load()
    Preferences.objects.update(window_days=window_days)
    deliver("Before the first window", days=break_days + 70)
    at(break_days)
    deliver("Lease", days=break_days - 1)
    deliver(
        "Water", "Amount due: $400.00 by April 15, 2026.", sender="billing@water.example", days=break_days - 2
    )
    deliver("Photos", "We had a lovely time at the lake.", days=break_days - 3)
    back = at(0)
    assert set(by_subject(back)) == {"Lease", "Water", "Photos"}
    assert (open_actions(back), back["money"][0]["outstanding"]) == (["Lease", "Water"], "400.00")
    assert back["notices"][0].startswith("This includes 3 earlier messages that had not been read before")
    assert "Photos" in by_subject(at(-6))
    assert set(by_subject(at(-8))) == {"Lease", "Water"}


def test_the_model_judges_mail_from_a_break_too(deliver, at, model):
    at(90)
    deliver("Lease", days=89)
    assert by_subject(at(0))["Lease"]["decided_by"] == "model"


def test_files_that_came_in_a_break_are_read(inbox, triage):
    inbox.add("Old news", at=days_ago(91))
    triage(now=days_ago(90))
    inbox.add("Lease", REQUEST, at=days_ago(89))
    assert list(by_subject(triage())) == ["Lease"]


def test_mail_that_a_killed_run_stored_is_judged_after_a_break(deliver, digest, cli, at, monkeypatch):
    deliver("Lease", days=91)
    with monkeypatch.context() as killed:
        killed.setattr(sync, "mark_outgoing", lambda: 1 / 0)
        assert cli("triage", "--now", days_ago(90).isoformat()).status == 1
    assert (Message.objects.count(), open_actions(at(0))) == (1, ["Lease"])


def test_a_gap_that_an_older_release_left_is_filled(deliver, at):
    at(200)
    at(100)
    deliver("Lease", days=150)
    Source.objects.update(resume_from=None, cursor={})
    assert open_actions(at(0)) == ["Lease"]


def test_old_mail_that_is_put_in_the_inbox_is_news_unless_it_is_an_import(deliver, at):
    deliver("Today", "Just some news.", days=1)
    at(0)
    deliver("Rescued", days=200)
    assert open_actions(at(0)) == ["Rescued"]
    for number in range(51):
        deliver(f"Imported {number}", days=300)
    imported = at(0)
    assert open_actions(imported) == ["Rescued"]
    assert imported["notices"][0].startswith("mail: 51 older messages were put in INBOX at once")


def test_an_empty_inbox_closes_nothing_until_a_second_run_confirms_it(proxy, deliver, at):
    deliver("Lease", days=1)
    at(0)
    proxy.on_command = proxy.as_empty
    doubted = at(0)
    assert (open_actions(doubted), status(doubted)) == (["Lease"], "partial")
    assert doubted["sources"][0]["reason"].startswith(
        "The folder INBOX is suddenly empty, with 1 message missing."
    )
    proxy.on_command = lambda command: command
    assert (open_actions(back := at(0)), status(back)) == (["Lease"], "done")

    proxy.on_command = proxy.as_empty
    assert open_actions(at(0)) == ["Lease"]
    confirmed = at(0)
    assert (open_actions(confirmed), status(confirmed)) == ([], "done")
    assert "1 message still missing" in confirmed["notices"][0]


def test_an_inbox_that_was_emptied_into_the_archive_needs_no_confirming(proxy, deliver, at):
    deliver("Lease", days=100)
    proxy.account.deliver(folder="Archive")
    at(99)
    at(0)
    with proxy.account.mail_program() as program:
        program.move(program.search(), "Archive")
    assert (open_actions(after := at(0)), status(after)) == ([], "done")


@pytest.mark.parametrize("empty_runs", [0, 1, 3])
def test_old_requests_return_after_a_rebuild(proxy, deliver, at, empty_runs):
    deliver("Lease", days=500)  # Once closed, mail of this age is due to be forgotten.
    deliver("No id", days=500, message_id=None)
    at(499)
    at(1)
    with proxy.account.emptied():
        for _ in range(empty_runs):
            at(0)
    rebuilt = at(0)
    assert (open_actions(rebuilt), status(rebuilt)) == (["Lease", "No id"], "done")
    assert "rebuilt" in rebuilt["notices"][0] or "found again" in rebuilt["notices"][0]
    proxy.commands = []
    assert (open_actions(at(0)), "BODY" in str(proxy.commands)) == (["Lease", "No id"], False)


def test_an_inbox_that_is_empty_after_a_break_does_not_end_the_break(proxy, deliver, at):
    at(100)
    deliver("Lease", days=99)
    with proxy.account.emptied():
        at(0)
        at(0)
    assert open_actions(at(0)) == ["Lease"]


@pytest.mark.parametrize("year", [1970, 2001])
def test_a_misdated_message_is_shown_at_the_time_that_it_arrived(proxy, digest, year):
    arrived = timezone.now().replace(microsecond=0) - timedelta(hours=3)
    proxy.account.deliver(mail("Lease", REQUEST, at=datetime(year, 1, 1, tzinfo=UTC)), arrived=arrived)
    proxy.account.deliver(recent("Copied here", REQUEST, hours=2400), arrived=arrived)
    (message,) = digest()["messages"]
    assert (message["subject"], datetime.fromisoformat(message["received_at"])) == ("Lease", arrived)
    proxy.commands = []
    assert (open_actions(digest()), "BODY" in str(proxy.commands)) == (["Lease"], False)


def test_a_file_dated_1970_takes_the_files_time(inbox, triage):
    inbox.add("Lease", REQUEST, at=datetime(1970, 1, 1, tzinfo=UTC))
    assert by_subject(triage())["Lease"]["received_at"] == NOW.isoformat()


def stalling(at, data=b"* OK Still here\r\n"):
    def on_command(command):
        if at in command:
            raise Stall(data)
        return command

    return on_command


@pytest.mark.parametrize(
    "fault", [stalling("CAPABILITY"), stalling("LOGIN"), stalling("FETCH"), stalling("BODY.PEEK[]", b"x")]
)
def test_a_server_that_keeps_talking_and_sends_no_mail_fails(proxy, deliver, at, monkeypatch, fault):
    monkeypatch.setattr(watchdog, "MAX_IDLE_SECONDS", 1)
    monkeypatch.setattr(watchdog, "POLL_SECONDS", 0.1)
    deliver("Lease", days=1)
    proxy.on_command = fault
    (source,) = at(0)["sources"]
    assert (source["status"], source["reason"][:19]) == ("failed", "It sent no mail for")
    wait_for(lambda: not proxy.stalled, 5)


def test_time_spent_on_what_was_fetched_is_no_stall(database, monkeypatch):
    monkeypatch.setattr(watchdog, "MAX_IDLE_SECONDS", 0.2)
    monkeypatch.setattr(watchdog, "POLL_SECONDS", 0.02)
    watched = watchdog.Watchdog(lambda: None).watch(iter("ab"))
    assert [item for item in watched if not threading.Event().wait(0.4)] == ["a", "b"]


def test_cancelling_frees_the_slot_and_hangs_up(proxy):
    proxy.account.deliver(recent())
    proxy.on_command = stalling("FETCH")
    run = start_triage(planned_sources(Source.objects.all()), "button", inline=True)
    engine.perform(leases.claim(run.jobs.get().pk))
    job = leases.claim(run.jobs.exclude(name=Job.WORKFLOW).get().pk)
    thread = threading.Thread(target=inline.perform, args=[job, []], daemon=True)
    thread.start()
    wait_for(lambda: proxy.stalled)
    assert len(leases.free_slots()) == 2
    lifecycle.cancel(run)
    assert len(leases.free_slots()) == 3
    thread.join(10)
    wait_for(lambda: not proxy.stalled, 5)
    assert (thread.is_alive(), run.events.last().type) == (False, "run.cancelled")


def test_an_emptied_inbox_that_goes_on_receiving_mail_is_doubted_too(proxy, deliver, at):
    for number in range(5):
        deliver(f"Form {number}", days=2)
    at(1)
    with proxy.account.mail_program() as program:
        program.delete_messages(program.search())
        program.expunge()
    deliver("We are restoring your mailbox", "Just some news.", days=0.5)
    assert (len(open_actions(doubted := at(0))), status(doubted)) == (5, "partial")
    assert open_actions(at(0)) == []


def test_old_mail_is_forgotten_though_the_inbox_is_always_empty(proxy, at):
    proxy.account.deliver(mail(at=days_ago(500)), folder="Archive", arrived=days_ago(500))
    assert (at(499)["counts"]["total"], at(8)["counts"]["total"], Message.objects.count()) == (1, 0, 0)
