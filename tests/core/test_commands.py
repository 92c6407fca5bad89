"""Tests what all commands share: usage errors, help, the data folder and migrations."""

import stat

import pytest
from django.core.management import call_command

from tests.support.installation import Installation

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["triage", "--now", "yesterday"], "is no date"),
        (["triage", "--me", "robin"], "is no email address"),
        (["triage", "--model", "nope"], "no model named 'nope'"),
        (["triage", "x.mbox", "--since", "2026-05-01", "--now", "2026-04-01"], "after the run's clock"),
        (["logs", "99"], "no run 99"),
        (["source", "remove", "nope"], "no source named 'nope'"),
        (["source", "add", "/no/such/place"], "does not exist"),
        (["source", "add", "imaps://me:secret@host.example"], "Leave the password out"),
        (["source", "add", "imaps://host.example"], "imaps://user@host:port"),
        (["source", "add", "me@unknown.example"], "imaps://me@unknown.example@SERVER"),
        (["model", "add", "m", "openai/x", "--api-base", "localhost:1"], "like http://"),
        (["serve", "--bind", "8025"], "HOST:PORT"),
    ],
)
def test_wrong_usage_exits_with_2_and_names_the_cause(cli, arguments, says):
    outcome = cli(*arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert says in outcome.err


def test_a_mistyped_zone_stops_a_command(cli, monkeypatch):
    monkeypatch.setenv("NEXO_MAIL_TIME_ZONE", "Chicago")
    outcome = cli("runs")
    assert (outcome.status, outcome.err) == (
        2,
        "'Chicago' is not a time zone; use a name such as Europe/Berlin.\n",
    )


def test_the_first_command_makes_a_private_data_folder(tmp_path):
    home = tmp_path / "new" / "home"
    assert Installation(home).json("runs") == []
    modes = {
        path.name: stat.S_IMODE(path.stat().st_mode)
        for path in (home, home / "secret-key", home / "nexo-mail.sqlite3")
    }
    assert modes == {"home": 0o700, "secret-key": 0o600, "nexo-mail.sqlite3": 0o600}


def test_help_lists_our_commands_and_an_unknown_one_is_wrong_usage(installation):
    assert "triage   Triage your mail" in installation.run("--help").stdout
    assert "no command 'trage'" in installation.run("trage", status=2).stderr


def test_mail_is_printed_under_an_ascii_locale(installation, inbox):
    inbox.add("Café")
    installation.variables = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert installation.json("show", inbox.path)[0]["subject"] == "Café"


def test_the_migrations_match_the_models(database):
    call_command("makemigrations", check_changes=True, dry_run=True)  # exits if they differ
