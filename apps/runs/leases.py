"""The bounded pool. A slot is a unique column of the job that holds it, so the database keeps the bound."""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.core.models import Preferences
from apps.runs.models import ACTIVE, Job, Run

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
HEARTBEAT_SECONDS = 5
RELEASED = {"slot": None, "holder": None, "lease_until": None}


def waiting_jobs() -> QuerySet[Job]:
    return Job.objects.filter(done=False, slot=None, run__status__in=ACTIVE)


def free_slots() -> list[int]:
    taken = set(Job.objects.exclude(slot=None).values_list("slot", flat=True))
    return [slot for slot in range(Preferences.load().slots) if slot not in taken]


def claim(job_id: int) -> Job | None:
    """Lease a slot for the job. None if it is taken, it is done or the pool is full."""
    unclaimed = Job.objects.filter(pk=job_id, done=False, slot=None)
    for slot in free_slots():
        try:
            with transaction.atomic():
                if not unclaimed.update(slot=slot, holder=uuid.uuid4(), lease_until=timezone.now() + LEASE):
                    return None
                return Job.objects.select_related("run").get(pk=job_id)
        except IntegrityError:
            continue  # another job took this slot first
    return None


def held(job: Job) -> QuerySet[Job]:
    """The job's row, if this holder still has the lease."""
    return Job.objects.filter(pk=job.pk, holder=job.holder)


def renew(job: Job) -> None:
    if held(job).update(lease_until=timezone.now() + LEASE):
        Run.objects.filter(pk=job.run_id).update(heartbeat_at=timezone.now())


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
