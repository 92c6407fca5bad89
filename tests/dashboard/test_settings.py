"""Tests the set-up and Settings pages, with the sign-in link and the error pages."""

import json
import re
import threading
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.db import OperationalError
from django.utils import timezone
from django_celery_beat.models import PeriodicTask
from selectolax.lexbor import LexborHTMLParser

from apps.core.models import Preferences
from apps.dashboard import connection_tests
from apps.dashboard.forms.inbox import FIELDS_OF
from apps.dashboard.forms.preferences import LimitsForm
from apps.harness.models import LanguageModel
from apps.harness.selection import chosen_name
from apps.mail.models import Message, Source
from apps.operations.sign_in import sign_in_link
from apps.runs import inline
from apps.runs.models import ACTIVE, Run
from tests.support.dovecot import PASSWORD
from tests.support.mail import ME, Inbox, recent
from tests.support.microsoft import CLIENT_ID, SignInService
from tests.support.scripted_model import all_fyi
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

LIMITS = {"older_after_days": 30, "keep_runs": 100, "slots": 3, "model_minutes": 10}


@pytest.fixture
def send(reader):
    """Posts a form, and polls as the page does until its check has ended."""

    def post(path, data=(), **options):
        response = reader.post(path, dict(data), **options)
        while poll := re.search(r'hx-post="(/checks/[^"]+)"', response.text):
            time.sleep(0.05)
            response = reader.post(poll[1])
        return response

    return post


@pytest.fixture
def in_use(cli, inbox):
    inbox.add("Lease", "Could you sign the lease?", at=timezone.now() - timedelta(hours=1))
    cli("triage", inbox.path, "--me", ME)
    return Source.objects.get()


@pytest.fixture
def server(model, monkeypatch):
    """A model that no variable chooses."""
    for name in ("NEXO_MAIL_MODEL", "NEXO_MAIL_API_BASE"):
        monkeypatch.delenv(name)
    model.judge = lambda request: all_fyi(request) if request.mail else "OK"
    return model


def finish_runs():
    """Does a worker's part, and returns what the runs were."""
    done = []
    while run := Run.objects.filter(status__in=ACTIVE).last():
        done.append(inline.drive(run).workflow)
        time.sleep(0.3)  # A run starts the next just after it ends.
    return done


def test_a_mistyped_address_or_a_file_that_is_no_mail_is_refused(reader, send, tmp_path):
    assert "not an email address" in reader.get("/setup/", {"target": "sam.gmail.com"}).text
    (notes := tmp_path / "notes.txt").write_text("Buy milk.\n")
    assert "is not mail" in send("/setup/", query_params={"target": notes}).text
    assert "does not exist" in send("/setup/", query_params={"target": "/no/such"}).text
    assert not Source.objects.exists()


def test_saving_an_inbox_tests_it_clears_its_warning_and_starts_a_run(reader, send, cli, add, dovecot):
    add(dovecot.account(recent("Lease", "Could you sign the lease?")).url, password="wrong")
    cli("triage")
    assert "refused" in reader.get("/").text
    source = Source.objects.get()
    path, fields = f"/settings/inboxes/{source.pk}/", {"enabled": "on", "ca_file": dovecot.ca_file}
    fields["target"] = source.target
    assert "refused" in send(path, fields | {"password": "wrong again"}).text
    assert Source.objects.get().secret() == "wrong"

    assert send(path, fields | {"password": PASSWORD})["HX-Redirect"] == "/settings/"
    page = reader.get("/").text
    assert ("refused" in page, "is being read now" in page, finish_runs()) == (False, True, ["triage"])
    assert "Lease" in reader.get("/").text

    assert "value" not in LexborHTMLParser(reader.get(path).text).css_first("[name=password]").attributes
    send(path, fields | {"name": "Work", "folders": "INBOX\r\n\r\n"})
    assert Source.objects.values_list("name", "options__folders").get() == ("Work", ["INBOX"])
    moved = fields | {"target": "imaps://sam@127.0.0.1:1"}
    assert "Type its password" in send(path, moved).text


def test_an_inbox_that_has_stopped_working_can_be_switched_off(send, in_use, inbox):
    inbox.path.rename(inbox.path.with_name("gone"))
    send(f"/settings/inboxes/{in_use.pk}/", {"target": in_use.target})
    assert not Source.objects.get().enabled


def test_an_inbox_that_is_added_during_a_run_is_read_by_one_that_follows(reader, send, in_use, tmp_path):
    other = Inbox(tmp_path / "other")
    other.add("Permit", "Could you renew the permit?", at=timezone.now() - timedelta(hours=1))
    reader.post("/triage/")
    send("/setup/", query_params={"target": other.path})
    assert finish_runs() == ["triage", "triage"]
    assert "Permit" in reader.get("/").text


@pytest.mark.parametrize("erase", [False, True])
def test_removing_an_inbox_says_what_goes_and_takes_no_more(reader, cli, in_use, tmp_path, erase):
    cli("ask", "lease")
    other = Inbox(tmp_path / "other")
    other.add("Permit", "Could you renew the permit?", at=timezone.now() - timedelta(hours=1))
    cli("source", "add", other.path)
    cli("triage")
    cli("mark", Message.objects.get(subject="Permit").pk, "fyi")
    cli("ask", "permit")
    path = f"/settings/inboxes/{Source.objects.get(name='other').pk}/remove/"
    said = reader.get(path).text
    assert all(
        words in said for words in ("1 stored message", "1 correction", "1 past briefing and 1 answer")
    )
    reader.post(path, {"erase": "on"} if erase else {})
    assert [message.subject for message in Message.objects.all()] == ["Lease"]
    runs = Run.objects.order_by("pk")
    assert [run.artifacts.exists() for run in runs] == [True, True, not erase, not erase]
    assert reader.get(f"/runs/{runs[2].pk}/briefing/").status_code == (404 if erase else 200)


def test_microsofts_sign_in_works_from_the_page(send, dovecot, monkeypatch):
    account = dovecot.account()
    monkeypatch.setattr("apps.dashboard.views.inboxes.guide_for", lambda *typed: "outlook")
    monkeypatch.setitem(FIELDS_OF, "outlook", ["client_id", "tenant", "ca_file"])
    with SignInService(account) as service:
        service.polls = ["authorization_pending"]
        fields = {"client_id": CLIENT_ID, "tenant": service.url, "ca_file": dovecot.ca_file}
        replies = [send("/setup/", fields, query_params={"target": account.url}) for _ in range(3)]
    assert "ABCD1234" in replies[0].text
    assert "has not seen the code" in replies[1].text
    assert (replies[2]["HX-Redirect"], "refresh" in Source.objects.get().secret()) == ("/setup/", True)


def test_ollamas_models_are_listed_with_those_that_leave_the_machine(send):
    class Tags(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"models": [{"name": "small"}, {"name": "big:120b-cloud"}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Tags) as ollama:
        threading.Thread(target=ollama.handle_request).start()
        address = {"address": f"http://127.0.0.1:{ollama.server_port}"}
        tags = LexborHTMLParser(send("/setup/ollama/", address).text).css(".tag")
    assert [tag.text() for tag in tags] == ["stays on this machine", "sends your mail to Ollama's cloud"]
    assert "No Ollama answers" in send("/setup/ollama/", address).text
    assert "cannot be reached" in send("/setup/model/", {"litellm_id": "openai/x", **address}).text
    assert not LanguageModel.objects.exists()


def test_saving_a_model_tries_it_and_starts_a_run_and_no_model_is_a_choice(reader, send, in_use, server):
    fields = {"litellm_id": "openai/mine", "address": server.url}
    send("/setup/model/", fields | {"key": "hunter2"})
    assert finish_runs() == ["try_model", "triage"]
    assert Message.objects.get().verdict.decided_by == "model"
    path = f"/settings/models/{LanguageModel.objects.get().pk}/"
    assert "hunter2" not in reader.get(path).text
    assert "less than or equal" in send(path, fields | {"context_tokens": 10**12}).text
    send(path, fields | {"timeout_seconds": 60})
    assert (LanguageModel.objects.get().secret(), finish_runs()) == ("hunter2", ["triage"])

    send(path, fields | {"litellm_id": "openai/another"})
    assert Message.objects.get().verdict.decided_by == "builtin"
    finish_runs()

    assert "Use no model" in reader.get("/setup/model/").text
    reader.post("/settings/models/", {"do": "none"})
    assert chosen_name() is None
    assert "verdicts on 1 message" in reader.get(f"{path}remove/").text
    reader.post(f"{path}remove/")
    assert Message.objects.get().verdict.decided_by == "builtin"


def test_a_model_that_is_set_aside_can_be_used_anyway_from_its_page(reader, send, in_use, server):
    server.sit_trial = all_fyi
    send("/setup/model/", {"litellm_id": "openai/mine", "address": server.url})
    finish_runs()
    assert (
        "mine is set aside" in reader.get("/").text,
        "Use it anyway" in reader.get("/setup/model/").text,
    ) == (True, True)
    reader.post("/settings/models/", {"do": "trust", "model": "mine"})
    finish_runs()
    assert Message.objects.get().verdict.decided_by == "model"


def test_no_page_waits_for_a_model_that_never_answers(reader, send, model, monkeypatch):
    go_on = threading.Event()
    model.judge = lambda request: go_on.wait(60) and "OK"
    assert "No worker is alive" in reader.get("/status/").text
    pages = [reader.post("/status/").text for _ in range(4)]
    assert all("trying…" in page and "nexo-mail source add" in page for page in pages)
    model_checks = {LexborHTMLParser(page).css("[name=check]")[1].attributes["value"] for page in pages}
    assert len(model_checks) == 1
    monkeypatch.setattr(connection_tests, "LIMIT_SECONDS", 1)
    assert "No answer came" in send("/setup/model/", {"litellm_id": "openai/x", "address": model.url}).text
    go_on.set()
    assert not LanguageModel.objects.exists()


def test_cancelled_questions_give_their_slots_to_a_triage(installation, model, inbox):
    go_on = threading.Event()
    model.judge = lambda request: all_fyi(request) if request.mail else go_on.wait(120) and "OK"
    inbox.add(at=timezone.now() - timedelta(hours=1))
    installation.run("source", "add", inbox.path)
    installation.start("worker")
    installation.python("from apps.assistant.workflows import *; [start_asking('Why?') for _ in range(3)]")
    wait_for(lambda: model.in_flight == 3)
    installation.python("from apps.runs.lifecycle import *; [cancel(run) for run in Run.objects.all()]")
    installation.python("from apps.pipeline.starting import *; start_in_background('button')")
    wait_for(lambda: installation.json("runs")[0]["status"] == "done")
    assert model.in_flight == 3
    go_on.set()


@pytest.mark.parametrize("number", [0, -1, 10**12])
def test_every_limit_has_bounds(reader, number):
    names = LimitsForm.Meta.fields
    page = LexborHTMLParser(reader.post("/settings/limits/", dict.fromkeys(names, number)).text)
    assert len(page.css("[aria-invalid=true]")) == len(names)


def test_the_largest_limits_work(reader, in_use):
    assert reader.post("/settings/limits/", LIMITS | {"window_days": 999_999}).status_code == 200
    largest = {"window_days": 7300, "keep_mail_days": 30_000, "older_after_days": 7300}
    assert reader.post("/settings/limits/", LIMITS | largest).status_code == 302
    finish_runs()
    assert (Run.objects.first().status, reader.get("/").status_code) == ("done", 200)


def test_the_readers_details_are_checked_and_a_stale_tab_is_refused(reader, in_use):
    stamp = LexborHTMLParser(reader.get("/setup/you/").text).css_first("[name=opened_as]").attributes["value"]
    fields = {"time_zone": "UTC", "currency": "usd", "opened_as": stamp}
    assert (
        "“robin at home” is no email"
        in reader.post("/setup/you/", fields | {"addresses": "robin at home"}).text
    )
    reader.post("/setup/you/", fields | {"addresses": "Robin <Robin@Home.example>, b@x.example"})
    assert (Preferences.load().addresses, finish_runs()) == ("robin@home.example\nb@x.example", ["triage"])
    assert "changed elsewhere" in reader.post("/setup/you/", fields).text


@pytest.mark.parametrize(
    ("fields", "says"),
    [
        ({"mode": "every", "every": 20, "unit": "minutes"}, "read every 20 minutes. The next run is on"),
        (
            {"mode": "times", "times": "7 am; 12.30 and 6PM", "days": [1, 0]},
            "at 07:00, 12:30, 18:00 on Monday and Sunday",
        ),
        ({"mode": "never"}, "only when you ask"),
        ({"mode": "every", "every": 1, "unit": "minutes"}, "Choose from 5 to 1440 minutes"),
        ({"mode": "times", "times": "25:00", "days": [1]}, "no time of day"),
        ({"mode": "times", "times": "7"}, "Tick at least one day"),
    ],
)
def test_the_schedule_is_given_in_the_readers_words(reader, fields, says):
    assert says in reader.post("/settings/schedule/", fields, follow=True).text
    stored = list(PeriodicTask.objects.values_list("enabled", "interval", "crontab"))
    reader.post("/setup/you/", {"time_zone": Preferences.load().zone.key, "currency": "USD"})
    assert list(PeriodicTask.objects.values_list("enabled", "interval", "crontab")) == stored


def test_old_links_do_not_shut_out_a_new_one(database, client):
    assert [client.get("/sign-in/?sesame=old").status_code for _ in range(6)] == [403] * 5 + [429]
    client.get(sign_in_link(""))
    assert client.get("/settings/").status_code == 200


def test_every_error_page_is_ours_and_says_what_to_do(reader, monkeypatch):
    reader.raise_request_exception = False
    pages = {
        404: reader.get("/admin/no/such/"),
        405: reader.get("/triage/"),
        400: reader.get("/", headers={"Host": "elsewhere.example"}),
    }

    def fail():
        raise OperationalError("The database is down.")

    monkeypatch.setattr(Preferences, "load", fail)
    pages[500] = reader.get("/")
    advice = {
        404: "Go to the briefing",
        405: "Go to the briefing",
        400: "NEXO_MAIL_HOSTS",
        500: "nexo-mail check",
    }
    for status, page in pages.items():
        assert (page.status_code, "· Nexo Mail" in page.text, advice[status] in page.text) == (
            status,
            True,
            True,
        )
