"""Stands in for `hey` 1.x: answers the read commands from a file, and rejects everything else."""

import json
import os
import re
import sys
import time
from pathlib import Path

FOLDER = Path(sys.argv[0]).parent
STATE = json.loads((FOLDER / "state.json").read_text())
CODES = {1: "usage", 2: "not_found", 3: "auth", 5: "rate_limit", 6: "network", 7: "api"}


def fail(status, error):
    print("warning: a line before the envelope", file=sys.stderr)
    print(json.dumps({"ok": False, "error": error, "code": CODES[status]}, indent=2), file=sys.stderr)
    sys.exit(status)


def page(rows, cursor):
    start, size = int(cursor or 0), STATE["page_size"]
    return rows[start : start + size], {"next_page": str(start + size)} if rows[start + size :] else {}


def answer(command, cursor):
    match command.split():
        case ["version"]:
            return {"data": {"version": STATE["version"]}}
        case ["auth", "status"]:
            return {"data": STATE["login"]}
        case ["account", "list"]:
            return {"data": STATE["accounts"]}
    command, named, account = command.partition(" --account ")
    if not named or account not in [row["id"] for row in STATE["accounts"]]:
        fail(1, "a saved default account would hide mail")
    match command.split():
        case ["account", "senders"] if STATE["senders"] is not None:
            return {"data": [{"id": 9, "account_id": 7, "email": email} for email in STATE["senders"]]}
        case ["screener", "list", "--count"]:
            return STATE["screener"] if isinstance(STATE["screener"], int) else {"data": STATE["screener"]}
        case ["box", "list"]:
            return {"data": [{"id": n, "kind": kind, "name": kind} for n, kind in enumerate(STATE["box"], 1)]}
        case [noun, verb, name] if (noun, verb) in (
            ("box", "view"),
            ("bundle", "view"),
            ("contact", "threads"),
        ):
            rows, more = page(STATE[noun][name], cursor) if name in STATE[noun] else fail(2, "not found")
            return {
                "data": {"id": 1, "postings": rows or None, **more},
                "breadcrumbs": [{"cmd": "hey seen 1"}],
            }
        case ["thread", "list", "--in", "sent"] if STATE["sent"] is not None:
            rows, more = page(STATE["sent"], cursor)
            return {"data": [row for row in rows if row], "meta": more}
        case ["thread", "read", topic, "--allow-partial"]:
            return {"data": STATE["thread"][topic]} if topic in STATE["thread"] else fail(2, "not found")
    return fail(1, "unknown command")


def main():
    words = sys.argv[1:]
    command = " ".join(word for word in words if word != "--json" and not word.startswith("--page="))
    cursor = next((word.removeprefix("--page=") for word in words if word.startswith("--page=")), None)
    with (FOLDER / "calls").open("a") as calls:
        print(*words, file=calls)
    if "--json" not in words or os.environ.get("HEY_NONINTERACTIVE") != "1" or sys.stdin.read():
        fail(1, "it would prompt")
    for pattern, (status, error, times) in STATE["failures"].items():
        if (
            re.match(pattern, command)
            and len(re.findall(f"(?m)^{pattern}", (FOLDER / "calls").read_text())) <= times
        ):
            fail(status, error)
    try:
        (FOLDER / "running").touch(exist_ok=False)
    except FileExistsError:
        (FOLDER / "overlapped").touch()
        fail(3, "Not logged in")
    try:
        time.sleep(STATE["seconds"])
        answered = answer(command, cursor)
        print(answered if isinstance(answered, int) else json.dumps({"ok": True, **answered}, indent=2))
    finally:
        (FOLDER / "running").unlink()


main()
