"""Tests that the briefing names a source that is off or overdue, and then never says that all is clear."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone
from django_celery_beat.models import CrontabSchedule, PeriodicTask

from apps.briefing.digest import as_digest
from apps.briefing.live import live_briefing
from apps.core.triage_schedule import TRIAGE_TASK, run_at, run_never
from apps.mail.models import Source
from apps.runs.models import Run
from tests.support.mail import ZONE, Inbox, open_actions

pytestmark = pytest.mark.slow


def lately():
    return timezone.now() - timedelta(hours=3)


def top_of(reader):
    """Returns what the page says above its headline, and the headline."""
    above, _, rest = reader.get("/").text.partition("<h1>")
    return above, rest.partition("</h1>")[0]


def test_a_source_that_is_switched_off_is_named_and_its_requests_stay(inbox, cli, reader):
    inbox.add("Lease", "Could you sign it?", at=lately())
    cli("triage", inbox.path)
    top_of(reader)
    Source.objects.update(enabled=False)
    above, headline = top_of(reader)
    assert "inbox was skipped. It is switched off" in above
    assert headline == "At least 1 thing needs you; inbox is switched off."
    assert "Closed by themselves" not in reader.get("/").text

    inbox.add("Unread", "Could you call?", at=lately())
    printed = cli("triage")
    assert (printed.status, printed.out.startswith("! inbox was skipped. It is switched off")) == (1, True)
    assert cli("triage", "--format", "markdown").out.startswith("> inbox was skipped.")
    page = Run.objects.first().artifacts.get(name="dashboard.html").content.decode()
    assert page.index("It is switched off") < page.index("<h1>")
    assert open_actions(json.loads(as_digest(live_briefing()))) == ["Lease"]

    Source.objects.update(enabled=True)
    assert top_of(reader)[1].startswith("1 thing needs you")


def test_no_model_gives_an_all_clear_beside_one_that_is_off(inbox, tmp_path, cli, digest, model):
    other = Inbox(tmp_path / "other")
    for folder in (inbox, other):
        folder.add(at=lately())
        cli("source", "add", folder.path)
    assert digest()["headline"] == "Nothing needs you right now."
    Source.objects.filter(name="other").update(enabled=False)
    for found in (json.loads(as_digest(live_briefing())), digest()):
        assert found["headline"] == "This briefing is incomplete: other is switched off."
        assert [source["status"] for source in found["sources"]] == ["done", "skipped"]


@pytest.mark.parametrize(
    ("schedule", "hours", "is_stale"),
    [
        ("hourly", 1.2, False),
        ("hourly", 2, True),
        ("daily", 20, False),
        ("daily", 23, True),
        ("never", 20, False),
        ("never", 30, True),
        ("30 February", 30, True),
    ],
)
def test_a_source_is_overdue_by_its_schedule(inbox, cli, reader, schedule, hours, is_stale):
    inbox.add(at=lately())
    cli("triage", inbox.path)
    if schedule == "30 February":
        never = CrontabSchedule.objects.create(day_of_month="30", month_of_year="2")
        PeriodicTask.objects.filter(task=TRIAGE_TASK).update(interval=None, crontab=never)
    else:
        last_due = timezone.localtime(timezone.now() - timedelta(hours=21.5), ZONE)
        {"daily": lambda: run_at([last_due.time()]), "never": run_never, "hourly": lambda: None}[schedule]()
    Source.objects.update(synced_at=timezone.now() - timedelta(hours=hours))
    above, headline = top_of(reader)
    assert ("It has not been read since" in above) == is_stale
    assert headline.startswith(
        "This briefing is incomplete: inbox has not" if is_stale else "Nothing needs you"
    )
