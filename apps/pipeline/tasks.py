"""Defines the Celery task that starts a scheduled triage."""

from datetime import datetime
from typing import Any

from celery import Task, shared_task
from celery.signals import before_task_publish
from django.utils import timezone

from apps.core.triage_schedule import TRIAGE, TRIAGE_TASK
from apps.pipeline.starting import start_in_background
from apps.runs.models import Run


@before_task_publish.connect(sender=TRIAGE_TASK)
def stamp_tick(headers: dict[str, Any], **kwargs: Any) -> None:
    headers["ticked_at"] = timezone.now().isoformat()


@shared_task(name=TRIAGE_TASK, bind=True)
def scheduled_triage(task: "Task[[], None]") -> None:
    # Ticks pile up while no worker runs. One triage serves all that came before it.
    ticked_at = datetime.fromisoformat(task.request.get("ticked_at") or timezone.now().isoformat())
    if not Run.objects.filter(workflow=TRIAGE, inline=False, created_at__gte=ticked_at).exists():
        start_in_background("schedule")
