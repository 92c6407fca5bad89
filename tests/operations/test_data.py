import json

from apps.harness.models import Transcript
from apps.runs.models import Artifact, Checkpoint
from apps.triage.models import SenderRule
from tests.support.installation import Installation
from tests.support.mail import NOW

REPLAY = ("triage", "--now", NOW.isoformat())


def test_a_backup_restored_into_an_empty_folder_gives_the_same_briefing(
    installation, template_home, inbox, tmp_path
):
    inbox.add("Plan", "Could you review the plan?")
    inbox.add("Receipt", "You were charged $9.00.", sender="no-reply@shop.example")
    installation.run(*REPLAY, inbox.path)
    installation.python(
        "from apps.triage.corrections import correct; correct(2, 'fyi');"
        "source = Source.objects.get(); source.set_secret('hush'); source.save()"
    )
    before, backup = installation.json(*REPLAY), tmp_path / "backup.zip"
    installation.run("backup", backup)
    assert backup.stat().st_mode & 0o077 == 0
    assert "--replace" in installation.run("restore", backup, status=1).stderr
    (cut := tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:5000])
    assert "damaged" in installation.run("restore", cut, "--replace", status=1).stderr
    with Installation(tmp_path / "elsewhere", template_home) as fresh:
        (fresh.home / "secret-key").unlink()
        fresh.run("restore", backup)
        assert {**fresh.json(*REPLAY), "run": None} == {**before, "run": None}
        code = "from apps.mail.search import *; print(Source.objects.get().secret(), search('plan').count())"
        assert fresh.python(code) == "hush 1"


def test_rules_and_skills_are_exported(cli, tmp_path):
    SenderRule.objects.create(match="domain", pattern="shop.example", effect="mute")
    assert cli("export", tmp_path / "out").status == 0
    assert json.loads((tmp_path / "out/rules.json").read_text())[0]["pattern"] == "shop.example"
    assert (tmp_path / "out/skills/email-triage/SKILL.md").is_file()


def test_removing_a_source_leaves_none_of_its_mail_in_past_runs(cli, triage, inbox, model):
    inbox.add("Private matter")
    triage()
    assert Transcript.objects.exists()
    cli("source", "remove", "inbox")
    assert not (Transcript.objects.exists() or Artifact.objects.exists())
    assert not Checkpoint.objects.filter(name__startswith="narrat").exists()
