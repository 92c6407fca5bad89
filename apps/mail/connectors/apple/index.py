"""Waits for apple-mail-mcp's index, which it updates in the background as it starts.

It saves that work only at the end, so a large index stays stale if the server is always ended early.
"""

import json
import time
from datetime import UTC, datetime, timedelta
from typing import Any

from django.utils import timezone

from apps.harness.mcp import McpClient
from apps.mail.connectors.apple.server import INDEX_STATUS
from apps.mail.connectors.watchdog import note_progress

MAX_WAIT_SECONDS = 120
ZONE_STEP = timedelta(minutes=15)
STALE = (
    "The index of apple-mail-mcp was not up to date in time, so new mail may be slow to read; "
    "quit any other program that runs it, and run `apple-mail-mcp index`."
)


def wait_until_updated(client: McpClient, started: datetime) -> bool:
    """Waits for the index, and returns False if it gave up. Without an index there is nothing to wait for."""
    deadline, pause = time.monotonic() + MAX_WAIT_SECONDS, 0.1
    while True:
        status = json.loads(client.read(INDEX_STATUS))
        note_progress()
        if not status.get("has_index") or (status.get("last_sync") and last_sync(status) >= started):
            return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(pause)
        pause = min(2 * pause, 10)  # Each look walks the whole Mail folder.


def last_sync(status: dict[str, Any]) -> datetime:
    """Returns when the index was last updated.

    The server states that in its own zone, which need not be ours. Its rough age gives that zone away.
    """
    stated = datetime.fromisoformat(status["last_sync"]).replace(tzinfo=UTC)
    offset = stated + timedelta(hours=status["staleness_hours"]) - timezone.now()
    return stated - round(offset / ZONE_STEP) * ZONE_STEP
