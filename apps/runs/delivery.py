"""Sends waiting jobs to Celery, or wakes the command that runs them itself."""

import logging
import threading

from celery import current_app
from django.db import transaction
from django.db.models import Q
from kombu.exceptions import OperationalError

from apps.runs import leases
from apps.runs.models import Run

logger = logging.getLogger(__name__)

PERFORM_TASK = "nexo_mail.perform_job"

inline_work_waits = threading.Event()  # It wakes the command that drives a run.


def queue_of(worker: str) -> str:
    return f"worker-{worker}"


def deliver() -> None:
    """Sends Celery the ids of the oldest waiting jobs that fit. A repeated or lost message does no harm."""
    # A command runs its own jobs, except those that another machine must.
    waiting = leases.waiting_jobs().filter(Q(run__inline=False) | leases.is_pinned())
    pinned = set(leases.live_workers().values_list("name", flat=True))
    try:
        for job_id, worker in list(waiting.values_list("pk", "worker")[: len(leases.free_slots())]):
            queue = queue_of(worker) if worker in pinned else None
            current_app.send_task(PERFORM_TASK, [job_id], queue=queue, ignore_result=True)
    except (OperationalError, OSError) as error:
        logger.warning("The broker is out of reach (%s); a worker will find the waiting jobs later", error)


def deliver_after_commit(run: Run) -> None:
    transaction.on_commit(inline_work_waits.set if run.inline else deliver)
