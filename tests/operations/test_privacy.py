"""Tests where the real processes connect to, and who can read what they write."""

import os
import re
import shutil
import signal
import socket
import stat
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
import requests

from nexo_mail.home import close_to_others
from tests.support.dovecot import PASSWORD
from tests.support.installation import PROGRAM, Installation
from tests.support.mail import invitation, pdf, recent
from tests.support.waiting import free_port, wait_for

pytestmark = pytest.mark.slow

INTERNET_ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\).*?"([^"]+)"')
LOCAL_RESOLVER = re.compile(r'sun_path="([^"]*resolve[^"]*)"')  # systemd's, which looks names up for us
PAGES = ("/", "/messages/1/", "/money/", "/ask/", "/runs/", "/status/", "/admin/")


class Trace:
    """Notes every address that a command, its threads or its children connect or send to."""

    def __init__(self, path):
        self.path = path
        # strace slows a thread until its first traced call, and each starts with set_robust_list.
        calls = "--trace=connect,sendto,sendmsg,sendmmsg,set_robust_list"
        self.prefix = ["strace", "--follow-forks", "--seccomp-bpf", "--string-limit=0", calls, "-o", path]

    def destinations(self):
        calls = self.path.read_text()
        addresses = {(host, int(port)) for port, host in INTERNET_ADDRESS.findall(calls)}
        return addresses | set(LOCAL_RESOLVER.findall(calls))


@pytest.fixture
def trace(tmp_path):
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    return Trace(tmp_path / "trace")


@contextmanager
def traced_demo(trace, environment):
    """Under the loosest umask. Yields a function that gives a page's text, as the reader sees it."""
    address = f"127.0.0.1:{free_port()}"
    command = [*trace.prefix, PROGRAM, "serve", "--demo", "--bind", address]
    with (
        subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, umask=0, process_group=0
        ) as server,
        requests.Session() as browser,
    ):

        def page(path):
            response = browser.get(f"http://{address}{path}", allow_redirects=False)
            assert response.status_code == 200, path
            return response.text

        try:
            browser.get(server.stdout.readline().decode().strip(), allow_redirects=False)
            yield page
        finally:
            os.killpg(server.pid, signal.SIGTERM)  # strace itself ignores it


def mail_that_points_at(url):
    html = f'<link rel="stylesheet" href="{url}/a.css"><img src="{url}/a.gif"><a href="{url}/news">News</a>'
    return [
        recent("Tracked", html=html, headers={"List-Unsubscribe": f"<{url}/leave>"}),
        recent("Plan", calendar=invitation(f":20990316T150000Z\nURL:{url}/event")),
        recent("Bill", files={"bill.pdf": ("application/pdf", pdf(f"Pay $9.00 at {url}/pay"))}),
    ]


def test_the_trace_sees_a_childs_connection_and_a_datagram_such_as_a_name_lookup(trace):
    with socket.create_server(("127.0.0.1", 0)) as stream, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        code = (
            "import os, socket\n"
            f"if os.fork(): socket.socket(type=socket.SOCK_DGRAM).sendto(b'?', {datagrams.getsockname()})\n"
            f"else: socket.create_connection({stream.getsockname()})"
        )
        subprocess.run([*trace.prefix, sys.executable, "-c", code], check=True)
        assert trace.destinations() == {stream.getsockname(), datagrams.getsockname()}


def test_serve_connects_only_to_the_configured_servers_and_keeps_its_files_private(
    trace, template_home, dovecot, model, tmp_path
):
    """One slow run shows both. It is the demo's, which adds sample mail and a folder of its own."""
    home = tmp_path / "home"
    demo = Installation(home / "demo", template_home)
    demo.variables["PASSWORD"] = PASSWORD
    demo.run("model", "trust", "openai/scripted")  # It calls everything FYI, and must still narrate.
    with socket.create_server(("127.0.0.1", 0)) as tracker:
        account = dovecot.account(*mail_that_points_at(f"http://127.0.0.1:{tracker.getsockname()[1]}"))
        demo.run(
            "source", "add", f"imap://{account.user}@127.0.0.1:{dovecot.port}", "--password-env=PASSWORD"
        )
        for folder in (home, demo.home):
            folder.chmod(0o777)
        with traced_demo(trace, demo.environment | {"NEXO_MAIL_HOME": str(home)}) as page:
            wait_for(lambda: time.sleep(0.5) or "Run 1 is done" in page("/runs/1/"), 180)
            assert "Tracked" in page("/search/?q=tracked+news")
            for path in PAGES:
                page(path)
            modes = {path: stat.S_IMODE(path.stat().st_mode) for path in (home, *home.rglob("*"))}

    assert {request.is_narration for request in model.requests} == {False, True}
    assert trace.destinations() == {("127.0.0.1", dovecot.port), model.server_address}
    assert {"secret-key", "queue", "nexo-mail.sqlite3-wal"} <= {path.name for path in modes}
    assert {path: oct(mode) for path, mode in modes.items() if mode & 0o077} == {}


def test_a_folder_that_all_users_share_is_left_open(tmp_path):
    tmp_path.chmod(0o1777)
    close_to_others(tmp_path)
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o1777
