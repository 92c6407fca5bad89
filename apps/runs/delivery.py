import logging

from celery import current_app
from django.db import transaction
from kombu.exceptions import OperationalError

from apps.runs import leases
from apps.runs.models import Run

logger = logging.getLogger(__name__)

PERFORM_TASK = "nexo_mail.perform_job"


def deliver() -> None:
    """Send Celery the ids of the oldest waiting jobs that fit. A repeated or lost message does no harm."""
    waiting = leases.waiting_jobs().filter(run__inline=False).values_list("pk", flat=True)
    try:
        for job_id in list(waiting[: len(leases.free_slots())]):
            current_app.send_task(PERFORM_TASK, [job_id], ignore_result=True)
    except (OperationalError, OSError):
        logger.exception("The broker is out of reach; a worker will find the waiting jobs later")


def deliver_after_commit(run: Run) -> None:
    if not run.inline:
        transaction.on_commit(deliver)
