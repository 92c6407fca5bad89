"""Checks that `apple-mail-mcp` is usable, and runs it as a separate program, as it is under the GPL."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from apps.core.text import one_line
from apps.harness import mcp
from apps.mail.connectors.base import SourceError

PROGRAM = "apple-mail-mcp"
OLDEST_VERSION = (0, 5)
# Its attachment tools are left out, since they write files.
TOOLS = frozenset({"list_accounts", "list_mailboxes", "get_emails", "get_email", "search"})
INDEX_STATUS = "index://status"
TIMEOUT_SECONDS = 150  # Without its index, it scripts Mail for up to 135 seconds.
# Without these, its framework asks the internet for updates at each start.
QUIET = {"FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_SHOW_SERVER_BANNER": "false"}

NO_INDEX = "apple-mail-mcp has no index of your mail; run `apple-mail-mcp index`."


def unavailable() -> str | None:
    if not shutil.which(PROGRAM):
        return f"{PROGRAM} is not on the PATH; install it with `pipx install {PROGRAM}`."
    try:
        next((Path.home() / "Library" / "Mail").iterdir(), None)
    except PermissionError:
        return (
            "Mail's files are closed to Nexo Mail; give the program that starts it, such as Terminal, "
            "Full Disk Access in System Settings, Privacy & Security."
        )
    except OSError:
        return "Apple Mail has no mail on this machine; run Nexo Mail on the Mac that has it."
    return version_fault()


def version_fault() -> str | None:
    try:
        printed = subprocess.check_output(
            [PROGRAM, "--version"],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **QUIET},
            timeout=60,
        )
    except (OSError, subprocess.SubprocessError):
        return f"{PROGRAM} does not run; install it again with `pipx reinstall {PROGRAM}`."
    numbers = re.search(rb"(\d+)\.(\d+)", printed)
    if not numbers or tuple(map(int, numbers.groups())) < OLDEST_VERSION:
        return f"{PROGRAM} is too old; get 0.5 or later with `pipx upgrade {PROGRAM}`."
    return None


@contextmanager
def running() -> Iterator[mcp.McpClient]:
    its_settings = {name: value for name, value in os.environ.items() if name.startswith("APPLE_MAIL_")}
    server = mcp.Server(
        (PROGRAM, "serve", "--read-only"),
        TOOLS,
        frozenset({INDEX_STATUS}),
        its_settings | QUIET,
        TIMEOUT_SECONDS,
    )
    log = settings.DATA_FOLDER / "apple-mail-mcp.log"
    try:
        with mcp.connected(server, log) as client:
            if missing := TOOLS - client.offered:
                raise SourceError(
                    f"This {PROGRAM} has no {min(missing)} tool; install github.com/imdinu/apple-mail-mcp."
                )
            yield client
    except mcp.ServerLost as error:
        raise SourceError(f"{PROGRAM} stopped answering ({one_line(str(error), 100)}); see {log}.") from None
    except mcp.ToolFailed as error:
        if re.search(r"-1743|not authori[sz]ed", str(error), re.I):
            raise SourceError(
                "Nexo Mail may not ask Mail for its accounts; allow the program that starts it "
                "to control Mail in System Settings, Privacy & Security, Automation."
            ) from None
        raise SourceError(f"{PROGRAM} failed ({one_line(str(error), 150)}); see {log}.") from None
