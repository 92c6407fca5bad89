"""Tests `nexo-mail service`, with stand-ins for `launchctl` and `systemctl`."""

import os
import plistlib
import shutil
import socket
import subprocess
import sys

import pytest
from django.conf import settings

from apps.harness.models import LanguageModel
from apps.mail.models import Source
from apps.operations.service.systemd import Systemd
from tests.support.installation import PROGRAM
from tests.support.waiting import free_port

pytestmark = pytest.mark.slow

AWKWARD = "a b 100%h $HOME ${x} [1]"
SECRET = " p\"a's\\s $HOME `id` %h é\nline two "
ANALYZE = shutil.which("systemd-analyze")
STAND_IN = """#!/bin/sh
echo "$@" >> "$HOME/calls"
if [ -e "$HOME/broken" ]; then echo "Failed to connect to bus" >&2; exit 1; fi
[ "$1" != print ]
"""


class Machine:
    def __init__(self, home, cli):
        self.home, self.bin, self.cli = home, home / "bin", cli
        self.bin.mkdir(parents=True)
        self.bind = f"127.0.0.1:{free_port()}"

    def add_program(self, name):
        (self.bin / name).write_text(STAND_IN)
        (self.bin / name).chmod(0o755)
        return self.bin / name

    def install(self, *options):
        return self.cli("service", "install", "--bind", self.bind, *options)

    def take_calls(self):
        calls = (self.home / "calls").read_text().splitlines()
        (self.home / "calls").unlink()
        return calls

    def files(self):
        return sorted(path for kind in ("plist", "service", "env") for path in self.home.rglob(f"*.{kind}"))


@pytest.fixture
def machine(tmp_path, monkeypatch, cli):
    machine = Machine(tmp_path / AWKWARD, cli)
    monkeypatch.setenv("HOME", str(machine.home))
    monkeypatch.setenv("PATH", str(machine.bin))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return machine


def test_launchd_gets_absolute_paths_and_only_the_variables_that_are_needed(machine, monkeypatch):
    machine.add_program("launchctl")
    hey = machine.add_program("hey")
    monkeypatch.chdir(machine.home)
    monkeypatch.setenv("PATH", "bin:elsewhere")
    Source.objects.create(name="a", kind="imap", target="imaps://a@localhost:1", secret_variable="MAIL_WORD")
    Source.objects.create(name="b", kind="imap", target="imaps://b@localhost:1", secret_variable="FORGOTTEN")
    LanguageModel.objects.create(alias="hosted", litellm_id="anthropic/some-model")
    needed = {
        "MAIL_WORD": SECRET,
        "ANTHROPIC_API_KEY": "stored model's",
        "NEXO_MAIL_MODEL": "together_ai/another",
        "TOGETHERAI_API_KEY": "variable model's",
        "ASKED_FOR": "yes",
    }
    for name, value in {**needed, "OPENAI_API_KEY": "unused", "GITHUB_TOKEN": "unrelated"}.items():
        monkeypatch.setenv(name, value)

    outcome = machine.install("--env", "ASKED_FOR")
    assert (outcome.status, outcome.out.startswith(f"http://{machine.bind}/sign-in/")) == (0, True)
    assert f"runs hey from {hey}" in outcome.err
    assert "FORGOTTEN, which is not set" in outcome.err
    assert "model's" not in outcome.err
    (path,) = machine.files()
    assert (path.parent, path.stat().st_mode & 0o777) == (machine.home / "Library/LaunchAgents", 0o600)
    agent = plistlib.loads(path.read_bytes())
    assert agent["ProgramArguments"] == [str(PROGRAM), "serve", "--bind", machine.bind]
    assert agent["RunAtLoad"]
    variables = agent["EnvironmentVariables"]
    assert needed.items() <= variables.items()
    assert not {"OPENAI_API_KEY", "GITHUB_TOKEN", "TZ"} & variables.keys()
    assert (variables["PATH"], variables["NEXO_MAIL_HOME"]) == (str(machine.bin), str(settings.DATA_FOLDER))
    assert machine.take_calls()[-1] == f"bootstrap gui/{os.getuid()} {path}"

    assert machine.cli("service", "uninstall").status == 0
    assert (machine.take_calls()[0], machine.files()) == (f"bootout gui/{os.getuid()}/{agent['Label']}", [])


def test_systemd_gets_the_keys_in_a_private_file_and_can_be_installed_again(machine, monkeypatch):
    machine.add_program("systemctl")
    monkeypatch.setenv("NEXO_MAIL_API_KEY", SECRET)
    assert machine.install().status == 0
    assert machine.take_calls() == [
        "--user daemon-reload",
        "--user enable nexo-mail.service",
        "--user restart nexo-mail.service",
    ]
    variables, unit = machine.files()
    assert "API_KEY" not in unit.read_text()
    # Between double quotes, systemd reads this file as a shell does.
    reading = ["/bin/sh", "-c", '. "$0"; printf %s "$NEXO_MAIL_API_KEY"', variables]
    assert subprocess.check_output(reading, env={}).decode() == SECRET

    variables.chmod(0o644)
    with socket.create_server(("127.0.0.1", int(machine.bind.partition(":")[2]))):  # the running service
        assert machine.install().status == 0
    assert variables.stat().st_mode & 0o777 == 0o600

    machine.take_calls()
    assert "removed" in machine.cli("service", "uninstall").out
    assert (machine.take_calls()[0], machine.files()) == ("--user disable --now nexo-mail.service", [])
    assert "No service" in machine.cli("service", "uninstall").out


def test_systemd_finds_a_program_in_an_awkward_folder(machine, monkeypatch, tmp_path):
    if not ANALYZE:
        pytest.skip("systemd-analyze is not installed")
    machine.add_program("systemctl")
    program = machine.add_program("nexo-mail")
    monkeypatch.setattr(sys, "executable", str(program.with_name("python")))
    assert machine.install().status == 0

    def verify():
        command = [ANALYZE, "--user", "--man=no", "verify", Systemd().unit]
        variables = {"HOME": str(machine.home), "XDG_RUNTIME_DIR": str(tmp_path)}
        return subprocess.run(command, env=variables, capture_output=True, text=True)

    assert (done := verify()).returncode == 0, done.stderr
    assert "nexo-mail" not in done.stderr
    program.unlink()
    assert f"{program} is not executable" in verify().stderr


def test_what_stands_in_the_way_is_named_and_leaves_no_file(machine, monkeypatch):
    def refusal(*options):
        outcome = machine.install(*options)
        assert (bool(outcome.status), machine.files()) == (True, [])
        return outcome.err

    assert "no launchd or systemd" in refusal()
    machine.add_program("systemctl")
    assert "MISSPELT is not set" in refusal("--env", "MISSPELT")
    with socket.create_server(("127.0.0.1", int(machine.bind.partition(":")[2]))):
        assert "choose another with --bind" in refusal()
    (machine.home / "broken").touch()
    assert "systemctl failed (Failed to connect to bus)" in refusal()
    monkeypatch.setattr(sys, "executable", "/o'brien/python")
    assert "quote or backslash" in refusal()
