"""Starts the thread that sends due notifications, once a Celery worker is ready."""

import threading
from typing import Any

from celery.signals import worker_ready

from apps.operations.notifications import deliver_forever


@worker_ready.connect
def watch_for_due_notifications(**kwargs: Any) -> None:
    threading.Thread(target=deliver_forever, daemon=True).start()
