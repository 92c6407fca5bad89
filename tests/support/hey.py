"""Sets up the stand-in `hey` program, and the mail that it serves."""

import itertools
import json
import sys
from datetime import UTC, timedelta
from pathlib import Path

from tests.support.mail import NOW

HEY_ADDRESS = "robin@hey.com"
ANA = {"id": 31, "name": "Ana Ruiz", "email_address": "ana@firm.example"}
ROBIN = {"id": 5, "name": "Robin", "email_address": HEY_ADDRESS}
ids = itertools.count(1000)


def entry(body, *, creator=ANA, at=NOW - timedelta(hours=2), **fields):
    written = {"id": next(ids), "kind": "message", "created_at": f"{at.astimezone(UTC):%Y-%m-%dT%H:%M}"}
    return {**written, "creator": creator, "app_url": "", "body": body, "body_state": "hydrated", **fields}


class Hey:
    """The account that the stand-in `hey` in `folder` serves. `save` after changing `state`."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.program = folder / "hey"
        source = Path(__file__).with_name("hey_program.py").read_text()
        self.program.write_text(f"#!{sys.executable} -S\n{source}")
        self.program.chmod(0o755)
        (folder / "calls").touch()
        self.state = {
            "version": "1.15.0",
            "login": {"authenticated": True, "expired": True, "refresh_available": True},
            "accounts": [{"id": "all", "name": "All"}, {"id": "7", "name": "Robin", "email": HEY_ADDRESS}],
            "senders": [HEY_ADDRESS],  # None in a release that lacks the command
            "screener": 0,  # a number, or the data of an older release's envelope
            "box": {
                kind: [] for kind in ("imbox", "feedbox", "trailbox", "asidebox", "laterbox", "bubblebox")
            },
            "bundle": {},
            "contact": {},
            "thread": {},
            "sent": [],
            "failures": {},  # by a command's start: [exit status, error, how many times]
            "page_size": 30,
            "seconds": 0,
        }
        self.save()

    def save(self, **changes):
        self.state.update(changes)
        (self.folder / "state.json").write_text(json.dumps(self.state))

    def add(self, subject, *entries, box="imbox", **fields):
        """Returns the thread's posting. A text stands for an entry by Ana."""
        entries = [entry(each) if isinstance(each, str) else each for each in entries or ["Just some news."]]
        topic = next(ids)
        self.state["thread"][str(topic)] = entries
        posting = {
            "id": next(ids),
            "kind": "topic",
            "topic_id": topic,
            "name": subject,
            "app_url": f"https://app.hey.com/topics/{topic}",
            "active_at": entries[-1]["created_at"] + ":05Z",
            "creator": entries[0]["creator"],
            **fields,
        }
        if box:
            self.state["box"][box].append(posting)
        self.save()
        return posting

    def take_calls(self, start=""):
        calls = (self.folder / "calls").read_text().splitlines()
        (self.folder / "calls").write_text("")
        return [call for call in calls if call.startswith(start)]
