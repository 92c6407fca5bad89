"""Finds the work of processes that died."""

import logging
import time
from typing import NoReturn

from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from apps.runs import leases, lifecycle
from apps.runs.context import lock
from apps.runs.delivery import deliver
from apps.runs.events import emit
from apps.runs.models import ACTIVE, Job, Run, Status

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 5
MAX_LOST_LEASES = 3


def release_expired_leases() -> None:
    expired = Job.objects.filter(lease_until__lt=timezone.now())
    for job in list(expired.select_related("run")):
        with transaction.atomic():
            lock(job.run)
            released = expired.filter(pk=job.pk).update(lost_leases=F("lost_leases") + 1, **leases.RELEASED)
            if not released or not job.run.is_active:
                continue
            emit(job.run_id, "job.lost", f"The process running {job} stopped answering.", job=job.name)
            if job.lost_leases + 1 >= MAX_LOST_LEASES:
                reason = f"{MAX_LOST_LEASES} workers died running {job}; check this machine's free memory."
                lifecycle.move(job.run, ACTIVE, Status.FAILED, reason)


def interrupt_abandoned(runs: QuerySet[Run]) -> None:
    for run in runs.filter(status__in=ACTIVE, heartbeat_at__lt=timezone.now() - leases.LEASE):
        lifecycle.interrupt(run, "Nothing is running it any more.")


def sweep() -> None:
    interrupt_abandoned(Run.objects.filter(inline=True))
    release_expired_leases()
    deliver()


def sweep_forever() -> NoReturn:
    while True:
        try:
            sweep()
        except DatabaseError:
            logger.exception("Could not look for abandoned work")
        finally:
            connection.close()
        time.sleep(SWEEP_SECONDS)
