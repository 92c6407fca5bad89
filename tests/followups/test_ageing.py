"""Tests how open requests become older or lapse, and how `--now` replays an earlier day."""

from contextlib import suppress
from datetime import timedelta

from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from apps.briefing.live import live_briefing
from apps.core.models import Preferences
from apps.followups.models import OpenItem
from apps.runs.models import Run
from tests.support.mail import ME, NOW, by_subject, open_actions

ASK = "Could you sign the lease?"


def later(days):
    return NOW + timedelta(days=days)


def older(digest):
    return sorted(card["title"] for card in digest["action"] if card["older"])


def test_a_request_ages_from_when_it_was_first_shown_and_stays_on_the_last_cards(triage, story, cli):
    story.add(20, "Untouched", ASK)
    story.add(1, "Overdue", "Please send me the form by March 14.")
    story.add(1, "Due later", "Please send me the survey by May 29.")
    assert older(triage()) == older(triage(now=later(29))) == []
    story.add(-30, "Fresh", "Could you water the plants?")
    digest = triage(now=later(31))
    assert [(card["title"], card["older"]) for card in digest["action"]] == [
        ("Due later", False),
        ("Fresh", False),
        ("Overdue", True),
        ("Untouched", True),
    ]
    assert digest["headline"].startswith("2 things need you")
    assert digest["headline"].endswith("2 older requests are still open.")
    assert by_subject(digest)["Untouched"]["closed"] is None
    assert "## Older requests" in cli("triage", "--now", later(31).isoformat(), "--format", "markdown").out


def test_a_bill_and_what_the_reader_touched_do_not_age(triage, story, inbox, cli):
    story.add(3, "Flagged", "Could you check the boiler?")
    for name in ("cur", "new", "tmp"):
        (inbox.path / name).mkdir()
    next(inbox.path.glob("*.eml")).rename(inbox.path / "cur" / "1:2,F")
    story.add(3, "Bill", "Amount due: $80.00. Please pay it.", sender="billing@water.example")
    for subject in ("Reopened", "Snoozed", "Untouched"):
        story.add(3, subject, f"Could you look at the {subject} file?")
    for file in inbox.path.glob("*.eml"):
        file.rename(inbox.path / "new" / file.stem)
    ids = {subject: message["id"] for subject, message in by_subject(triage()).items()}
    cli("mark", ids["Reopened"], "open")
    cli("mark", ids["Snoozed"], "snoozed", "--until", later(20).date())
    digest = triage(now=later(40))
    assert (len(digest["action"]), older(digest)) == (5, ["Untouched"])
    assert older(triage(now=later(60))) == ["Snoozed", "Untouched"]


def test_the_days_are_a_preference_and_only_older_requests_give_no_all_clear(triage, story):
    story.add(1, "Lease", ASK)
    triage()
    Preferences.objects.update(older_after_days=5)
    assert triage(now=later(6))["headline"] == "Nothing new needs you, but 1 older request is still open."


def test_what_lapsed_is_listed_the_next_morning_and_can_be_reopened(triage, story, cli):
    story.add(1, "Lunch", "Are you free for lunch on Friday?")
    assert (open_actions(triage()), triage()["closed"]) == (["Lunch"], [])
    (closed,) = triage(now=later(2))["closed"]
    assert (closed["subject"], closed["closed_because"]) == ("Lunch", "Its occasion has passed.")
    assert triage(now=later(5))["closed"] == []
    cli("mark", closed["id"], "open")
    assert open_actions(triage(now=later(5))) == ["Lunch"]


def test_a_replay_of_an_earlier_day_knows_nothing_of_later_mail(triage, story):
    story.send(1, "Re: Lease", "Signed.", re=story.add(5, "Lease", ASK))
    story.add(5, "Bill", "Your bill of $80.00 is due on March 20.", sender="billing@water.example")
    story.add(1, "Thanks", "We received your payment of $80.00.", sender="billing@water.example")
    assert [open_actions(triage(now=later(days))) for days in (0, -3, 0)] == [[], ["Bill", "Lease"], []]


def test_a_replay_that_fails_leaves_the_present_in_the_rows(triage, story, cli, monkeypatch):
    story.add(1, "Lease", ASK)
    triage()
    monkeypatch.setattr("apps.pipeline.reconcile.add_mentions", None)
    with suppress(TypeError):
        cli("triage", "--now", later(-3).isoformat())
    assert Run.objects.first().status == "failed"
    assert [card.title for card in live_briefing().action] == ["Lease"]


def test_the_page_folds_older_requests(reader, cli, inbox):
    inbox.add("Lease", ASK, at=timezone.now() - timedelta(days=1))
    cli("triage", inbox.path, "--me", ME)
    OpenItem.objects.update(shown_at=timezone.now() - timedelta(days=31))
    page = LexborHTMLParser(reader.get("/").text)
    assert (page.css("#action"), page.css_first("#older summary").text()) == (
        [],
        "Older requests 1",
    )
    assert "Lease" in reader.get("/folded/older/").text
