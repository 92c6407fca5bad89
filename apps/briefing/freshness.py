"""Works out each source's status: as its last sync left it, switched off, or not read for too long."""

from apps.briefing.outline import when
from apps.briefing.types import SourceOutcome
from apps.core.clock import Window
from apps.core.triage_schedule import TRIAGE, is_overdue
from apps.mail.models import NOT_SYNCED_YET, Source
from apps.runs.models import ACTIVE, Run

SWITCHED_OFF = {
    "status": "skipped",
    "reason": "It is switched off, so its new mail is not read; turn it on or remove it in Settings.",
    "fault": "is switched off",
}


def outcome_of(source: Source, window: Window) -> SourceOutcome:
    """Returns the source's status as the briefing shows it.

    The open requests of a source that is skipped stay in the briefing.
    """
    outcome = SourceOutcome(name=source.name, status=source.status, reason=source.reason or None)
    if not source.enabled:
        vars(outcome).update(SWITCHED_OFF)
    elif source.reason == NOT_SYNCED_YET and Run.objects.filter(workflow=TRIAGE, status__in=ACTIVE).exists():
        outcome.fault, outcome.reason = "is being read now", "It is being read now."
    elif source.status == "done" and source.synced_at and is_overdue(source.synced_at):
        since = when(source.synced_at.astimezone(window.zone))
        outcome.status, outcome.fault = "skipped", f"has not been read since {since}"
        outcome.reason = f"It {outcome.fault}, so newer mail is missing here; run a triage."
    else:
        outcome.notices = tuple(source.notices)
    return outcome
