"""Recovers from dead processes: frees their jobs for other workers, and interrupts abandoned runs."""

import logging
import time
from typing import NoReturn

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from apps.runs import leases, lifecycle
from apps.runs.context import lock
from apps.runs.delivery import deliver
from apps.runs.events import emit
from apps.runs.models import ACTIVE, Job, Run, Status, Worker

logger = logging.getLogger(__name__)

MAX_LOST_LEASES = 3  # They are counted in a row: progress resets the count.


class SleepDetector:
    """Notices that this machine slept. Its leases have then expired, though their holders are alive."""

    def __init__(self) -> None:
        self.last_asked = time.time()  # The monotonic clock would not do, as it stops in sleep.

    def wait_if_just_woken(self) -> None:
        if time.time() - self.last_asked > 2 * leases.HEARTBEAT_SECONDS:
            time.sleep(1.5 * leases.HEARTBEAT_SECONDS)
        self.last_asked = time.time()


def release_expired_leases() -> None:
    expired = Job.objects.filter(lease_until__lt=Now())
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
    abandoned = runs.filter(status__in=ACTIVE, heartbeat_at__lt=Now() - leases.LEASE)
    if leases.live_workers().exists():  # A worker takes over all but a command's runs.
        abandoned = abandoned.filter(inline=True)
    for run in abandoned:
        lifecycle.interrupt(run, "Nothing is running it any more.")


def wait_until_abandoned(run: Run) -> None:
    """Waits out the lease of a run whose process may have just died, and stops at any sign of life."""
    active = Run.objects.filter(pk=run.pk, status__in=ACTIVE)
    deadline = time.monotonic() + leases.LEASE.total_seconds() + 2
    while run.heartbeat_at in active.values_list("heartbeat_at", flat=True) and time.monotonic() < deadline:
        time.sleep(0.25)
        interrupt_abandoned(active)


def announce_worker() -> None:
    Worker.objects.update_or_create(name=settings.WORKER_NAME, defaults={"seen_at": Now()})


def sweep() -> None:
    interrupt_abandoned(Run.objects.filter(inline=True))
    release_expired_leases()
    deliver()


def sweep_forever() -> NoReturn:
    sleep_detector = SleepDetector()
    while True:
        try:
            announce_worker()
            sleep_detector.wait_if_just_woken()
            sweep()
        except (DatabaseError, OSError):
            logger.exception("Could not look for abandoned work")
        finally:
            connection.close()
        time.sleep(leases.HEARTBEAT_SECONDS)
