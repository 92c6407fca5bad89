"""Defines the Celery task that performs a job, and starts each worker's search for abandoned work."""

import threading
from typing import Any

from celery import shared_task
from celery.signals import worker_ready

from apps.runs import engine, leases, recovery
from apps.runs.delivery import PERFORM_TASK


@shared_task(name=PERFORM_TASK)
def perform_job(job_id: int) -> None:
    if job := leases.claim(job_id):
        engine.perform(job)


@worker_ready.connect
def watch_for_abandoned_work(**kwargs: Any) -> None:
    threading.Thread(target=recovery.sweep_forever, daemon=True).start()
