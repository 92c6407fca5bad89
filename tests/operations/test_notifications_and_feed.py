"""Tests notifications and the calendar feed."""

import json
import re
import threading
from datetime import UTC, date, datetime, time, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import icalendar
import pytest
from django.test import Client
from django.utils import timezone

from apps.mail.models import Source
from apps.operations import notifications
from apps.operations.models import CalendarFeed, Target
from tests.support.mail import ZONE, invitation


@pytest.fixture
def receiver(database):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.status == 200:
                server.received.append((body["title"], body["message"]))
            self.send_response(server.status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        target = Target(name="Phone", briefing_at=time(0), urgent_actions=True, failing_sources=True)
        target.set_secret(f"json://127.0.0.1:{server.server_port}")
        target.save()
        yield server
        server.shutdown()


@pytest.fixture
def run(cli, inbox):
    inbox.add("Keys @everyone", "Could you bring the keys today? It is urgent.", at=timezone.now())
    inbox.add("Plan", "Could you review the plan?", at=timezone.now())
    return lambda: cli("triage", inbox.path)


def test_each_notification_is_sent_once_across_runs(receiver, run, cli, inbox):
    for _ in range(2):
        run()
        notifications.deliver()
    briefing, urgent = receiver.received
    assert ("2 things need you" in briefing[1], "@everyone" in briefing[1]) == (True, False)
    assert "Could you bring the keys today?" in briefing[1]
    assert urgent == ("Urgent", "Ana Ruiz: Could you bring the keys today?")

    inbox.path.rename(inbox.path.with_name("gone"))
    cli("triage")
    assert len(receiver.received) == 2
    Source.objects.update(failing_since=timezone.now() - timedelta(hours=25))
    cli("triage")
    cli("triage")
    assert receiver.received[2:] == [("An inbox has been failing for a day", "inbox")]


def test_quiet_hours_hold_alerts_and_counts_only_names_nothing(receiver, run):
    now = timezone.now().astimezone(ZONE)
    quiet = {
        "quiet_from": (now - timedelta(hours=23)).time(),
        "quiet_until": (now + timedelta(minutes=30)).time(),
    }
    Target.objects.update(counts_only=True, **quiet)
    run()
    assert [title for title, _ in receiver.received] == ["Your briefing"]
    Target.objects.update(quiet_until=(now - timedelta(minutes=1)).time())
    notifications.deliver()
    assert receiver.received[1] == ("Urgent", "1 item")
    assert not re.search("Ana|Keys|Plan|inbox", str(receiver.received))


def test_what_a_target_refused_is_sent_later(receiver, run):
    receiver.status = 500
    assert run().status == 0
    receiver.status = 200
    assert notifications.deliver() == 0
    Target.objects.update(failed_at=timezone.now() - timedelta(minutes=6))
    assert (notifications.deliver(), notifications.deliver()) == (2, 0)


def test_the_feed_is_right_across_a_clock_change_keeps_its_ids_and_can_be_revoked(reader, cli, inbox):
    def invite(start, uid, title="Planning"):
        inbox.add(
            calendar=invitation(f";TZID=Europe/Berlin:{start}", uid=uid, title=title), at=timezone.now()
        )

    def events():
        cli("triage", inbox.path)
        return icalendar.Calendar.from_ical(Client().get(address).content).events

    invite("20360328T090000", "winter", r"One\nBEGIN:VEVENT\;")
    invite("20360331T090000", "summer")
    inbox.add(
        "Bill", "Amount due: $40.00, by April 2, 2036.", sender="Gas <billing@gas.example>", at=timezone.now()
    )
    added = reader.post("/admin/operations/calendarfeed/add/", {"name": "Laptop"}, follow=True)
    address = re.search(r"/calendar/\S+\.ics", added.text)[0]
    before = events()
    assert [event.start for event in before] == [
        datetime(2036, 3, 28, 8, tzinfo=UTC),
        datetime(2036, 3, 31, 7, tzinfo=UTC),
        date(2036, 4, 2),
    ]
    assert before[0]["SUMMARY"] == "One BEGIN:VEVENT;"
    invite("20360401T100000", "summer")
    after = events()
    assert ([e.uid for e in after], after[1].start.day) == ([e.uid for e in before], 1)
    CalendarFeed.objects.all().delete()
    assert Client().get(address).status_code == 404
