"""Runs a workflow to its end in this process, without Celery."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import connection
from django.db.models.functions import Now

from apps.core.errors import disk_full_message
from apps.runs import engine, leases, lifecycle, recovery
from apps.runs.delivery import inline_work_waits
from apps.runs.models import ACTIVE, Event, Job, Run, Status

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2


def when_free(begin: Callable[[], Run], on_wait: Callable[[], None]) -> Run:
    """Starts or resumes a run as soon as no other exclusive one is active."""
    waited, sleep_detector = False, recovery.SleepDetector()
    while True:
        try:
            return begin()
        except lifecycle.AlreadyActive:
            if not waited:
                on_wait()
                waited = True
            sleep_detector.wait_if_just_woken()
            recovery.interrupt_abandoned(Run.objects.filter(exclusive=True))
            time.sleep(0.5)


def drive(run: Run, on_event: Callable[[Event], None] = lambda event: None) -> Run:
    shown = max(run.last_seq - 1, 0)  # The output starts at the event that queued the run.
    sleep_detector, next_heartbeat = recovery.SleepDetector(), 0.0
    failed_writes: list[Exception] = []  # On a full disk, a job may be unable to store that it failed.
    try:
        while True:
            run.refresh_from_db(fields=["status"])
            for event in run.events.filter(seq__gt=shown):
                on_event(event)
                shown = event.seq
            if not run.is_active:
                break
            if failed_writes:
                raise failed_writes[0]
            if time.monotonic() >= next_heartbeat:
                Run.objects.filter(pk=run.pk).update(heartbeat_at=Now())
                sleep_detector.wait_if_just_woken()
                recovery.release_expired_leases()
                next_heartbeat = time.monotonic() + leases.HEARTBEAT_SECONDS
            start_waiting_jobs(run, failed_writes)
            inline_work_waits.wait(POLL_SECONDS)
            inline_work_waits.clear()
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt) and not connection.in_atomic_block:
            connection.close()  # Ctrl-C in the middle of a query leaves PostgreSQL's connection busy.
        if reason := disk_full_message(error):
            lifecycle.move(run, ACTIVE, Status.FAILED, reason)
        else:
            lifecycle.interrupt(run, "Its command was stopped.")
        raise
    finally:
        # Threads still at work end with the process, so their slots are given back for them.
        run.jobs.exclude(slot=None).update(**leases.RELEASED)
    run.refresh_from_db()
    return run


def start_waiting_jobs(run: Run, failed_writes: list[Exception]) -> None:
    for job_id in list(
        leases.waiting_jobs().filter(leases.may_run_here(), run=run).values_list("pk", flat=True)
    ):
        if not (job := leases.claim(job_id)):
            return
        # It is a daemon, so that Ctrl-C need not wait for a model's reply.
        threading.Thread(target=perform, args=[job, failed_writes], daemon=True).start()


def perform(job: Job, failed_writes: list[Exception]) -> None:
    try:
        engine.perform(job)
    except Exception as error:
        if disk_full_message(error):
            failed_writes.append(error)
        else:
            logger.exception("Job %s of run %s failed", job, job.run_id)
    finally:
        connection.close()
