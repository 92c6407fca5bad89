"""Tests upgrading a model's verdicts from commit cc2c480; see write_release_model_data.py."""

import json
from pathlib import Path

import pytest

from tests.support import servers
from tests.support.mail import NOW, by_subject
from tests.support.stories import payments

pytestmark = pytest.mark.slow

BACKUP = Path(__file__).with_name(f"release-cc2c480-{'postgresql' if servers.IN_USE else 'sqlite'}.zip")
PAGES = """
from django.test import Client
from apps.operations.sign_in import sign_in_link
client = Client(headers={"host": "localhost"})
client.get(sign_in_link(""))
print(client.get("/runs/2/briefing/").text, client.get("/").text)
"""


@pytest.fixture
def restored(installation, inbox):
    installation.run("restore", BACKUP)
    inbox.add("From before the window", at=NOW.replace(year=2001))
    installation.python(f"Source.objects.update(target={str(inbox.path)!r})")
    return installation


def test_a_models_verdicts_carry_over_with_no_new_call(restored, model):
    before = json.loads(
        restored.python("print(Artifact.objects.get(run=2, name='digest.json').content.decode())")
    )
    digest = restored.json("triage", "--now", NOW.isoformat())
    assert model.batches == []
    for name in ("schedule", "counts", "waiting", "promised"):
        assert digest[name] == before[name]
    assert len({entry["key"] for entry in digest["schedule"]}) == 5
    same = ("id", "bucket", "decided_by", "summary", "deadline", "meeting")
    assert [[m[name] for name in same] for m in digest["messages"]] == [
        [m[name] for name in same] for m in before["messages"]
    ]
    assert by_subject(digest)["Snoozed"]["closed"] == "snoozed"
    assert payments(before) == [("150.00", "MXN", "paid"), *[("80.00", "USD", "paid")] * 2]
    assert payments(digest) == [("150.00", "MXN", "paid"), ("80.00", "USD", "paid")]
    assert by_subject(digest)["Paid"]["payment"]["merchant"] == "Waterworks"


def test_the_pages_show_a_past_run_and_the_open_items_before_any_triage(restored):
    past, live = restored.python(PAGES).split("</html>")[:2]
    assert "The bridge" in past
    assert "The bridge" in restored.python("print(*Narration.objects.values_list('title', flat=True))")
    assert "2 things need you" in live
    assert "has not been read yet" not in live
