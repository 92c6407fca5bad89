"""Runs an installed `nexo-mail` as a new user would. Takes the program's path."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

PROGRAM = Path(sys.argv[1]).absolute()
SKILLS = sorted(path.name for path in (Path(__file__).parent.parent / "skills").iterdir())
MESSAGE = "From: Ana <ana@firm.example>\nTo: me@home.example\nSubject: Plan\n\nCould you review the plan?\n"
SAMPLE_MESSAGES = 43


def environment(home: Path) -> dict[str, str]:
    return {"PATH": os.defpath, "HOME": str(home.parent), "NEXO_MAIL_HOME": str(home)}


def run(home: Path, *arguments: str) -> str:
    return subprocess.check_output([PROGRAM, *arguments], env=environment(home), text=True, timeout=120)


def try_triage(home: Path) -> None:
    Path("plan.eml").write_text(MESSAGE)
    digest = json.loads(run(home, "triage", "plan.eml", "--me", "me@home.example", "--format", "json"))
    assert [card["title"] for card in digest["action"]] == ["Plan"], digest
    assert "Plan" in run(home, "files", "1", "dashboard.html")  # made by a skill's script and template
    listed = run(home, "skill", "list")
    assert all(name in listed for name in SKILLS), listed


def try_demo(home: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        bind = f"127.0.0.1:{spare.getsockname()[1]}"
    command = [PROGRAM, "serve", "--demo", "--bind", bind]
    browser = build_opener(HTTPCookieProcessor(), ProxyHandler({}))
    with subprocess.Popen(command, env=environment(home), stdout=subprocess.PIPE, text=True) as server:
        try:
            link, deadline = server.stdout.readline(), time.monotonic() + 120
            while not (triage := json.loads(run(home / "demo", "runs", "--format", "json"))[0])[
                "finished_at"
            ]:
                assert time.monotonic() < deadline, triage
            assert triage["result"]["counts"]["total"] == SAMPLE_MESSAGES, triage
            for address in (link, f"http://{bind}/admin/"):
                page = browser.open(address, timeout=60).read().decode()
                assert "/logout/" in page, page
                files = re.findall(r'"(/static/[^"]+)"', page)
                assert files, page
                assert all(browser.open(f"http://{bind}{file}", timeout=60).read() for file in files)
        finally:
            server.terminate()
    assert server.returncode == 0


with TemporaryDirectory() as folder:
    os.chdir(folder)
    try_triage(Path(folder, "data"))
    try_demo(Path(folder, "data"))
print("The installed program triages, and serves the demo with its static files.")
