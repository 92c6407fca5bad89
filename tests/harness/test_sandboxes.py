"""Tests the memory, local and container sandboxes and their limits."""

import subprocess
import sys

import pytest

from apps.harness.sandboxes.base import Limits, SandboxError
from apps.harness.sandboxes.container import ContainerSandbox
from apps.harness.sandboxes.local import LocalSandbox
from apps.harness.sandboxes.memory import MemorySandbox
from apps.harness.workspace import Workspace
from tests.support.containers import containers
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

RUNNERS = ["local", "container"]


@pytest.fixture(params=["memory", *RUNNERS])
def sandbox(request):
    limits = Limits(seconds=3, output_bytes=5000)
    if request.param == "container":
        made = ContainerSandbox(request.getfixturevalue("images").bare, "podman", limits)
    else:
        made = LocalSandbox(limits=limits) if request.param == "local" else MemorySandbox()
    with made:
        yield made


def test_files_come_back_verbatim_and_no_path_leaves_the_sandbox(sandbox, tmp_path):
    content, name = bytes(range(256)) + b"{{ 7 * 7 }}", "a b/$(touch x) -ü.txt"
    sandbox.write(name, content)
    assert (sandbox.files(), sandbox.read(name)) == ([name], content)
    outside = tmp_path / "secret"
    outside.write_text("private")
    for path in [str(outside), "..", f"../..{outside}", f"a b/../../..{outside}", "", "x\0y"]:
        with pytest.raises(SandboxError, match="path"):
            sandbox.read(path)
        with pytest.raises(SandboxError, match="path"):
            sandbox.write(path, b"changed")
    assert outside.read_text() == "private"
    with pytest.raises(SandboxError, match="no file"):
        sandbox.read("absent")


@pytest.mark.parametrize("sandbox", RUNNERS, indirect=True)
def test_a_link_is_not_followed(sandbox, tmp_path):
    (tmp_path / "secret").write_text("private")
    assert sandbox.run(["ln", "-s", str(tmp_path), "folder"]).status == 0
    assert sandbox.run(["ln", "-s", str(tmp_path / "secret"), "file"]).status == 0
    for path in ("file", "folder/secret", "folder/new"):
        with pytest.raises(SandboxError, match="symbolic link"):
            sandbox.read(path)
        with pytest.raises(SandboxError, match="symbolic link"):
            sandbox.write(path, b"changed")
    assert sandbox.files() == []
    assert [path.read_text() for path in tmp_path.iterdir()] == ["private"]


@pytest.mark.parametrize("sandbox", RUNNERS, indirect=True)
def test_a_command_gets_a_narrow_environment_and_is_stopped_at_its_limits(sandbox, monkeypatch):
    monkeypatch.setenv("NEXO_MAIL_API_KEY", "private")
    names = {line.partition("=")[0] for line in sandbox.run(["env"]).output.decode().splitlines()}
    assert names == {"HOME", "LC_ALL", "PATH"}
    assert sandbox.run(["no-such-program"]).status == 127
    with pytest.raises(SandboxError, match="printed over 5000 bytes"):
        sandbox.run(["sh", "-c", "while :; do echo more; done"])
    with pytest.raises(SandboxError, match="took over 3 s"):
        sandbox.run(["sh", "-c", "(sleep 4; touch late) & sleep 60"])
    sandbox.run(["sleep", "1.5"])
    assert sandbox.files() == []


def test_a_container_has_no_network_capability_or_writable_root_and_is_always_removed(images):
    with pytest.raises(KeyError), ContainerSandbox(images.bare, "podman") as sandbox:
        assert sandbox.run(["ls", "/sys/class/net"]).output.split() == [b"lo"]
        assert b"CapBnd:\t0000000000000000" in sandbox.run(["cat", "/proc/self/status"]).output
        assert b"Read-only" in sandbox.run(["touch", "/new"]).output
        assert len(containers()) == 1
        raise KeyError
    assert containers() == []


def test_a_container_is_removed_even_if_we_are_killed(images):
    code = (
        "from apps.harness.sandboxes.container import ContainerSandbox as Sandbox\n"
        f"with Sandbox({images.bare!r}, 'podman'): print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as owner:
        owner.stdout.readline()
        assert len(containers()) == 1
        owner.kill()
    wait_for(lambda: not containers())


def test_a_probe_names_what_is_missing(images):
    assert "has sh, C" in Workspace(LocalSandbox, commands=["sh"], locale="C").probe()
    with pytest.raises(SandboxError, match="no command teapot and no locale tlh_QO in the local sandbox"):
        Workspace(LocalSandbox, commands=["sh", "teapot"], locale="tlh_QO").probe()
    with pytest.raises(SandboxError, match="image localhost/absent; is podman running, and the image pulled"):
        Workspace(lambda: ContainerSandbox("localhost/absent", "podman")).probe()
