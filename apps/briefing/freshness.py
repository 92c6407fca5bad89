"""Lists the sources of a briefing, and says which are switched off or have not been read for too long."""

from collections.abc import Iterable
from datetime import datetime

from apps.briefing.outline import when
from apps.core.clock import Window
from apps.core.timetable import is_overdue
from apps.mail.models import Source
from apps.runs.models import Json

SWITCHED_OFF = {
    "status": "skipped",
    "reason": "It is switched off, so its new mail is not read; turn it on or remove it in Settings.",
    "fault": "is switched off",
}


def listed(sources: Iterable[Source]) -> list[Json]:
    """One that is switched off has its outcome already. Its open requests stay in the briefing."""
    return [{"id": s.pk, "name": s.name, **({} if s.enabled else SWITCHED_OFF)} for s in sources]


def staleness(synced_at: datetime | None, window: Window) -> Json:
    """Returns the outcome of a source whose next sync is overdue, and nothing for any other."""
    if not synced_at or not is_overdue(synced_at):
        return {}
    since = when(window.iso(synced_at))
    return {
        "status": "skipped",
        "reason": f"It has not been read since {since}, so newer mail is missing here; run a triage.",
        "fault": f"has not been read since {since}",
    }
