"""Implements `nexo-mail worker`, which runs a Celery worker alone."""

import warnings
from typing import Any

from celery import current_app
from celery.exceptions import SecurityWarning
from django.conf import settings

from apps.core.commands import NexoCommand
from apps.core.models import MAX_SLOTS
from apps.operations.supervisor import end_with_parent
from apps.runs.delivery import queue_of
from apps.runs.recovery import announce_worker


class Command(NexoCommand):
    help = "Run a Celery worker alone."

    def handle(self, *args: Any, **options: Any) -> None:
        end_with_parent()
        # Its advice to a root user names an option that this command lacks.
        warnings.simplefilter("ignore", SecurityWarning)
        # The slots bound the work. Threads start on demand, and one is spare for the schedule's task.
        pool = ["--pool=threads", f"--concurrency={MAX_SLOTS + 1}"]
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        queues = f"--queues={current_app.conf.task_default_queue},{queue_of(settings.WORKER_NAME)}"
        announce_worker()  # This must happen before a run can look for the worker.
        current_app.start(["--quiet", "worker", *pool, *alone, queues])
