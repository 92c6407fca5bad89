"""Appends numbered events to a run's log."""

from typing import Any

from django.db import transaction
from django.db.models import F

from apps.runs.models import Event, Run


@transaction.atomic
def emit(run_id: int, type: str, text: str, /, **data: Any) -> None:
    # The update locks the run's row until commit, so numbers appear in order and none is skipped.
    run = Run.objects.filter(pk=run_id)
    run.update(last_seq=F("last_seq") + 1)
    seq = run.values_list("last_seq", flat=True).get()
    Event.objects.create(run_id=run_id, seq=seq, type=type, text=text, data=data)
