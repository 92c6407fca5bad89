"""Leases the slots of the job pool, which limits how many jobs run at once.

A slot is a unique column of the job that holds it, so the database keeps the bound.
Leases go by the database's clock, since those of two machines may differ.
"""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from apps.core.models import Preferences
from apps.runs.models import ACTIVE, Job, Run, Worker

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=settings.LEASE_SECONDS)
HEARTBEAT_SECONDS = settings.LEASE_SECONDS / 4
RELEASED = {"slot": None, "holder": None, "lease_until": None}


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gte=Now() - 2 * LEASE)


def is_pinned() -> Q:
    """Matches the jobs that are kept for one live worker.

    A pin ends with its worker, or the job would hold up its run for good.
    """
    return Q(worker__in=live_workers())


def waiting_jobs() -> QuerySet[Job]:
    return Job.objects.filter(done=False, slot=None, run__status__in=ACTIVE)


def may_run_here() -> Q:
    return Q(worker=settings.WORKER_NAME) | ~is_pinned()


def free_slots() -> list[int]:
    taken = set(Job.objects.exclude(slot=None).values_list("slot", flat=True))
    return [slot for slot in range(Preferences.load().slots) if slot not in taken]


def claim(job_id: int) -> Job | None:
    """Leases a slot for the job.

    Returns None if the job is taken, done or another machine's, or the pool is full.
    """
    unclaimed = Job.objects.filter(may_run_here(), pk=job_id, done=False, slot=None)
    for slot in free_slots():
        try:
            with transaction.atomic():
                if not unclaimed.update(slot=slot, holder=uuid.uuid4(), lease_until=Now() + LEASE):
                    return None
                return Job.objects.select_related("run").get(pk=job_id)
        except IntegrityError:
            continue  # Another job took this slot first.
    return None


def held(job: Job) -> QuerySet[Job]:
    """Returns the job's row, if this holder still has the lease."""
    return Job.objects.filter(pk=job.pk, holder=job.holder)


def renew(job: Job) -> None:
    if held(job).update(lease_until=Now() + LEASE):
        Run.objects.filter(pk=job.run_id).update(heartbeat_at=Now())


@contextmanager
def kept_alive(job: Job) -> Iterator[None]:
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(HEARTBEAT_SECONDS):
            try:
                renew(job)
            except DatabaseError:
                logger.exception("Could not renew the lease of job %s", job.pk)
            finally:
                connection.close()

    renew(job)
    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
