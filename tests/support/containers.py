"""Builds Podman images from this machine's BusyBox and Python, so that no registry is needed."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

PYTHON = Path("/usr/bin/python3")
ENGINE = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=256:256"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
"""


def output(*command):
    return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)


def copy_program(program, root):
    libraries = subprocess.run(["ldd", program], capture_output=True, text=True).stdout
    for path in [program, *re.findall(r"/\S+", libraries)]:
        (root / str(path)[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, root / str(path)[1:])


def imported(root, name):
    archive = shutil.make_archive(str(root), "tar", root)
    output("podman", "import", "--change=ENV=PATH=/usr/bin:/bin", archive, name)
    return name


@contextmanager
def built_images(folder):
    if not all(map(shutil.which, ["podman", "runc", "busybox", PYTHON])):
        pytest.skip("Podman, runc, BusyBox or the system's Python is not installed")
    (folder / "containers.conf").write_text(ENGINE)
    (folder / "storage.conf").write_text(
        f'[storage]\ndriver = "vfs"\ngraphroot = "{folder}/store"\nrunroot = "/tmp/nexo-run-{os.getpid()}"\n'
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONTAINERS_CONF", str(folder / "containers.conf"))
        patch.setenv("CONTAINERS_STORAGE_CONF", str(folder / "storage.conf"))
        root, busybox = folder / "root", shutil.which("busybox")
        copy_program(busybox, root)
        (root / "bin").mkdir(exist_ok=True)
        for applet in set(output(busybox, "--list").split()) - {"busybox"}:
            (root / "bin" / applet).symlink_to(busybox)
        bare = imported(root, "localhost/bare")
        copy_program(PYTHON, root)
        library = output(PYTHON, "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))").strip()
        unused = shutil.ignore_patterns("test", "config-*", "sitecustomize.py")
        shutil.copytree(library, root / library[1:], ignore=unused)
        yield SimpleNamespace(bare=bare, python=imported(root, "localhost/python"))
    shutil.rmtree(f"/tmp/nexo-run-{os.getpid()}", ignore_errors=True)


def containers():
    return output("podman", "ps", "--all", "--quiet").split()
