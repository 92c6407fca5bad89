"""Tests backup, restore, export and import, erasing a source, and the log's rotation."""

import json
import logging
import os

import pytest

from apps.harness.models import Transcript
from apps.mail.models import Source
from apps.runs.models import Artifact, Checkpoint
from apps.skills.models import Skill
from apps.triage.models import SenderRule, SourceSkill
from nexo_mail.log import LogFile
from tests.support.installation import Installation
from tests.support.mail import NOW

pytestmark = pytest.mark.slow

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


def test_erasing_a_source_leaves_none_of_its_mail_in_past_runs(cli, triage, inbox, model):
    inbox.add("Private matter")
    triage()
    assert Transcript.objects.exists()
    cli("source", "remove", "inbox", "--erase")
    assert not (Transcript.objects.exists() or Artifact.objects.exists())
    assert not Checkpoint.objects.filter(name__startswith="narrat").exists()


def test_import_reads_back_what_export_wrote(cli, triage, inbox, tmp_path):
    inbox.add("Sale", sender="offers@shop.example")
    triage()
    SenderRule.objects.create(match="domain", pattern="shop.example", effect="mute", currency="MXN")
    Skill.objects.filter(name="email-triage").update(instructions="Tea is urgent.")
    school = Skill.objects.create(name="school", description="School.", instructions="It matters.")
    SourceSkill.objects.create(skill=school, source=Source.objects.get())
    cli("export", tmp_path / "first")
    SenderRule.objects.all().delete()
    school.delete()
    cli("skill", "reset", "email-triage")

    assert "1 of 1 rule and 2 of 6 skills" in cli("import", tmp_path / "first").out
    assert triage()["messages"][0]["decided_by"] == "rule"
    cli("export", tmp_path / "second")
    first, second = (
        {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}
        for folder in (tmp_path / "first", tmp_path / "second")
    )
    assert first == second
    assert "0 of 1 rule and 0 of 6 skills" in cli("import", tmp_path / "first").out


@pytest.mark.parametrize(
    ("bad", "says"),
    [
        ('{"match": "address", "pattern": "nobody", "effect": "mute"}', "rule 2, pattern: An address looks"),
        ('{"match": "address", "pattern": "a@b.example"}', "rule 2, effect: Field required"),
        ("{,", "Invalid JSON"),
    ],
)
def test_an_import_with_a_fault_names_it_and_changes_nothing(cli, tmp_path, bad, says):
    good = '{"match": "domain", "pattern": "shop.example", "effect": "mute"}'
    (tmp_path / "rules.json").write_text(f"[{good}, {bad}]", "utf-8-sig")
    refused = cli("import", tmp_path)
    assert (refused.status, says in refused.err, SenderRule.objects.exists()) == (1, True, False)


def test_a_backup_restores_over_a_damaged_database(installation, inbox, tmp_path, monkeypatch):
    installation.variables.pop("DATABASE_URL", None)  # Only SQLite has a file that can be cut.
    monkeypatch.delenv("DATABASE_URL", raising=False)
    inbox.add("Kept")
    installation.run("source", "add", inbox.path)
    installation.run("backup", tmp_path / "backup.zip")
    database = installation.home / "nexo-mail.sqlite3"
    os.truncate(database, database.stat().st_size // 2)
    assert "restore FILE --replace" in installation.run("source", "list", status=1).stderr
    assert "no backup" in installation.run("restore", __file__, "--replace", status=1).stderr
    assert not list(installation.home.glob("*.damaged-*"))
    installation.run("restore", tmp_path / "backup.zip", "--replace")
    assert "inbox" in installation.run("source", "list").stdout
    assert list(installation.home.glob("*.damaged-*"))


def test_the_log_has_a_bound_though_two_processes_write_it(tmp_path):
    handlers = [LogFile(tmp_path / "nexo-mail.log") for _ in range(2)]
    for number in range(3000):
        handlers[number % 2].emit(logging.makeLogRecord({"msg": f"{number} {'x' * 10_000}"}))
    for handler in handlers:
        handler.close()
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 10_100_000
    assert "2999 x" in "".join(path.read_text() for path in tmp_path.iterdir())
