"""Tests a triage's last stages: dashboard.html, the order of sections, and pruning."""

import base64
import json

import pytest

from apps.briefing.models import Section
from apps.core.models import Preferences
from apps.mail.models import Message
from apps.runs.models import Artifact, Run
from apps.skills.models import Skill
from tests.support.containers import containers
from tests.support.mail import ME, NOW, by_subject, days_ago, invitation

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def some_mail(inbox):
    inbox.add("<script>$parts {{ 7 * 7 }}</script> ü", "Could you sign the form by Friday?")
    inbox.add("Your receipt", "Total paid: $12.50", sender="Shop <billing@shop.example>")


def dashboard():
    return Run.objects.first().artifacts.get(name="dashboard.html").content.decode()


def reasons(type):
    return [event.data["reason"] for event in Run.objects.first().events.filter(type=type)]


def test_the_dashboard_is_the_same_file_in_a_container_and_keeps_mail_as_text(
    triage, cli, images, monkeypatch
):
    triage()
    local = dashboard()
    assert "&lt;script&gt;$parts {{ 7 * 7 }}&lt;/script&gt; ü" in local
    assert "12.50" in local
    assert not any(loader in local for loader in ("<script", "<link", "<img", "url("))
    monkeypatch.setenv("NEXO_MAIL_SANDBOX", "podman")
    monkeypatch.setenv("NEXO_MAIL_SANDBOX_IMAGE", images.python)
    triage()
    assert (dashboard(), containers()) == (local, [])
    assert "podman image localhost/python has python3" in cli("check").out


def test_a_missing_interpreter_is_named_before_the_run_and_the_digest_stands(
    triage, cli, images, monkeypatch
):
    monkeypatch.setenv("NEXO_MAIL_SANDBOX", "podman")
    monkeypatch.setenv("NEXO_MAIL_SANDBOX_IMAGE", images.bare)
    assert "NOT READY  sandbox of publish: There is no command python3" in cli("check").out
    assert triage()["run"]["status"] == "done"
    assert "no command python3" in Run.objects.get().events.get(seq=3, type="sandbox.unready").text
    assert sorted(Artifact.objects.values_list("name", flat=True)) == ["digest.json", "inbox-digest.md"]


def test_a_failing_script_costs_only_the_dashboard(triage):
    script = base64.b64encode(b"raise SystemExit(open('outline.json').read())").decode()
    Skill.objects.filter(name="dashboard-designer").update(files={"scripts/render.py": script})
    assert triage()["counts"]["total"] == 2
    (reason,) = reasons("publish.failed")
    assert "status 1" in reason
    assert "receipt" not in reason


def test_the_reader_renames_reorders_and_hides_sections(triage, reader, inbox, monkeypatch):
    monkeypatch.setattr("django.utils.timezone.now", lambda: NOW)
    inbox.add("Planning", calendar=invitation(":20990316T150000Z"))
    Section.objects.filter(key="action").update(title="To <do>", position=900)
    Section.objects.filter(key="money").update(hidden=True)
    assert triage()["money"]
    markdown = Artifact.objects.get(name="inbox-digest.md").content.decode()
    assert markdown.index("## Coming up") < markdown.index(r"## To \<do\>")
    file, page = dashboard(), reader.get("/").text
    assert file.index("Coming up") < file.index("To &lt;do&gt;")
    # The first screen's requests stay first on the page.
    assert page.index("To &lt;do&gt;") < page.index("Coming up")
    assert "Money in" not in file + page
    Section.objects.filter(key="money").update(hidden=False, position=800)
    page = reader.get("/").text
    assert page.index("fold-schedule") < page.index("fold-money")
    Section.objects.filter(key="money").update(position=0)
    page = reader.get("/").text
    assert page.index("fold-money") < page.index("fold-schedule")


def test_only_the_newest_runs_are_kept(triage, cli):
    Preferences.objects.update_or_create(pk=1, defaults={"keep_runs": 2})
    ids = [triage()["run"]["id"] for _ in range(3)]
    assert set(Artifact.objects.values_list("run", flat=True)) == set(ids[1:])
    assert json.loads(cli("files", ids[1], "digest.json").out)["run"]["id"] == ids[1]
    assert cli("files", ids[0]).status == 2


def test_old_mail_is_pruned_but_never_open_items_or_the_ledger(triage, inbox, cli):
    old = {"at": days_ago(100)}
    inbox.add("Old news", **old)
    inbox.add("Old request", "Could you send me the contract?", **old)
    inbox.add("Old receipt", "Total paid: $30.00", sender="Shop <billing@shop.example>", **old)
    inbox.add("Far meeting", calendar=invitation(":20270316T150000Z"), **old)
    inbox.add("My question", "Could you send me the keys?", sender=ME, to="bo@firm.example", **old)
    inbox.add("Answered", "Could you call me?", message_id="asked@x", at=days_ago(101))
    inbox.add("Re: Answered", "Done.", sender=ME, to="ana@firm.example", replies_to="asked@x", **old)
    before = triage(now=days_ago(99)) and triage()
    Preferences.objects.update(keep_mail_days=60)
    after = triage() and triage()
    kept = set(Message.objects.filter(received_at__lt=days_ago(60)).values_list("subject", flat=True))
    assert kept == {"Old request", "Old receipt", "Far meeting", "My question"}
    assert {**after, "run": None} == {**before, "run": None}
    wider = cli("triage", "--since", days_ago(110).date(), "--now", NOW.isoformat(), "--format", "json").json
    assert by_subject(wider)["Answered"]["closed"] == "answered"
