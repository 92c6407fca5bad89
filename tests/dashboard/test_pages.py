"""Tests access to every page, and what the briefing and run pages show."""

import json
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from apps.dashboard import urls
from apps.dashboard.templatetags.briefing import with_code
from apps.dashboard.views import runs
from apps.harness.models import Transcript
from apps.operations.sign_in import sign_in_link
from apps.runs.models import Run
from apps.triage.models import SenderRule

OPEN_TO_ALL = {"sign_in", "login", "logout", "calendar_feed"}


@pytest.fixture
def run(cli, inbox):
    def triage(*paths):
        cli("triage", inbox.path, *paths)
        return Run.objects.first()

    return triage


def recently():
    return timezone.now() - timedelta(hours=1)


def html(response):
    assert response.status_code == 200
    return LexborHTMLParser(response.text)


def private_paths():
    for pattern in urls.urlpatterns:
        if pattern.name not in OPEN_TO_ALL:
            yield reverse(pattern.name, kwargs=dict.fromkeys(pattern.pattern.converters, 1))


@pytest.mark.parametrize("path", list(private_paths()))
def test_every_page_and_fragment_needs_the_reader(database, client, path):
    assert client.get(path).url.startswith("/login/")
    assert client.get(path, headers={"HX-Request": "true"})["HX-Redirect"] == "/login/"
    client.force_login(User.objects.create_user("editor", is_staff=True))
    assert client.post(path).status_code == 403


def test_the_link_signs_in_and_a_wrong_one_does_not(database, client):
    link = sign_in_link("")
    assert client.get(link[:-4] + "AAAA").status_code == 403
    assert "Add an inbox" in client.get(link, follow=True).text


def test_triage_now_needs_a_post_with_its_token(reader):
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(User.objects.get())
    assert (strict.post("/triage/").status_code, strict.get("/triage/").status_code) == (403, 405)


def test_the_briefing_is_live_and_names_a_source_that_failed(reader, run, inbox, tmp_path):
    inbox.add("Lease", "Could you sign it?", at=recently())
    (tmp_path / "junk.eml").write_text("not mail")
    run(tmp_path / "junk.eml")
    page = html(reader.get("/"))
    assert page.css_first("#action h3").text() == "Lease"
    assert page.css_first(".warning").text().startswith("junk.eml failed.")
    assert html(reader.get("/runs/")).css_first(".tag.failed").text() == "junk.eml: failed"
    SenderRule.objects.create(match="domain", pattern="firm.example", effect="mute")
    page = html(reader.get("/"))
    assert (page.css_first("#action"), page.css_first("#second-look h3").text()) == (None, "Lease")


def test_stored_mail_that_no_run_has_sorted_is_no_all_clear(reader, cli, inbox):
    inbox.add("Lease", "Could you sign it?", at=recently())
    cli("triage", inbox.path, "--now", (timezone.now() - timedelta(days=2)).isoformat())
    assert "sorts 1 more message" in html(reader.get("/")).css_first(".warning").text()


def test_surfaced_mail_is_never_folded_away(reader, run, inbox):
    SenderRule.objects.create(match="domain", pattern="school.example", effect="surface")
    SenderRule.objects.create(match="domain", pattern="firm.example", effect="fyi")
    inbox.fill(10, at=recently())
    inbox.fill(9, at=recently() - timedelta(days=2), sender="School <office@school.example>")
    run()
    page = html(reader.get("/"))
    assert ["School" in card.text() for card in page.css("#fyi > .card")] == [True] * 9
    assert len(html(reader.get("/folded/fyi/")).css(".card")) == 10


def test_every_open_action_is_counted_and_can_be_reached_however_many(reader, cli, inbox):
    for number in range(160):
        inbox.add(f"Form {number}", "Could you sign it?", at=recently() - timedelta(days=100 + number))
    cli("triage", inbox.path, "--since", "2000-01-01")

    def titles(path):
        return [title.text() for title in html(reader.get(path)).css(".card h3")]

    assert html(reader.get("/")).css_first("h1").text().startswith("160 things need you")
    assert html(reader.get("/")).css_first("#more-action summary").text() == "More that need you 153"
    pages = [*titles("/"), *titles("/folded/action/"), *titles("/folded/action/?from=100")]
    assert pages == [f"Form {number}" for number in range(160)]
    assert "Closed 158 items" in reader.post(reverse("act"), {"do": "older", "days": 102}).text
    assert titles("/") == ["Form 0", "Form 1"]


def test_markup_in_mail_stays_text(reader, run, inbox, model):
    markup = "<script>alert(1)</script>{{ 7|add:7 }}"
    inbox.add(
        markup, f"{markup} You were charged $5.00", sender=f'"{markup}" <a@firm.example>', at=recently()
    )
    run()
    for path in ("/", reverse("transcript", args=[Transcript.objects.filter(agent="source").first().pk])):
        response = reader.get(path)
        assert markup in html(response).css_first("main").text()
        assert not html(response).css("main script")
        assert response["Content-Security-Policy"].startswith("default-src 'self'")


def test_a_long_log_is_replayed_in_parts_and_the_last_does_not_ask_again(reader, run, inbox, monkeypatch):
    inbox.add(at=recently())
    ended = run()
    monkeypatch.setattr(runs, "EVENTS_A_REPLY", 4)
    seen, path = [], reverse("run", args=[ended.pk])
    while path:
        page = html(reader.get(path))
        seen += [int(item.attributes["data-seq"]) for item in page.css("[data-seq]")]
        path = (poller := page.css_first("[hx-get]")) and poller.attributes["hx-get"]
    assert seen == list(range(1, ended.last_seq + 1))
    assert reader.get(reverse("run_events", args=[ended.pk]), {"after": "x"}).status_code == 400


def test_a_run_is_cancelled_from_its_page(reader, run, inbox):
    inbox.add(at=recently())
    run()
    page = reader.post("/triage/").url
    reader.post(html(reader.get(page)).css_first("#cancel").attributes["action"])
    after = html(reader.get(page))
    assert (after.css_first("#run-state .tag").text(), after.css_first("#cancel")) == ("cancelled", None)


def test_a_fault_shows_its_command_as_code_and_its_markup_as_text():
    assert with_code("<b> `<i>`") == "&lt;b&gt; <code>&lt;i&gt;</code>"


def test_a_runs_files_can_be_downloaded(reader, run, inbox):
    inbox.add(at=recently())
    ended = run()
    response = reader.get(reverse("artifact", args=[ended.pk, "digest.json"]))
    assert response["Content-Disposition"] == 'attachment; filename="digest.json"'
    assert json.loads(response.getvalue())["run"]["id"] == ended.pk
