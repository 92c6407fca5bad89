"""What is new since the reader's last visit."""

from datetime import datetime, timedelta

from django.forms import model_to_dict
from django.utils import timezone

from apps.briefing.types import Briefing
from apps.dashboard.models import Visits

BETWEEN_VISITS = timedelta(minutes=30)


def is_first_look_today(visits: Visits) -> bool:
    has_ended = timezone.now() - visits.last_at > BETWEEN_VISITS
    return has_ended and timezone.localdate(visits.last_at) < timezone.localdate()


def closed_since(visits: Visits) -> datetime | None:
    return visits.last_at if is_first_look_today(visits) else visits.closed_since


def note_look(visits: Visits, briefing: Briefing, *, is_filling: bool) -> None:
    """While the first triage fills the page, nothing on it is newer than the rest."""
    before, now = model_to_dict(visits), timezone.now()
    newest = max((message.id for message in briefing.messages), default=0)
    if is_first_look_today(visits):
        visits.seen_before_today, visits.closed_since = visits.seen, visits.last_at
    if now - visits.last_at > BETWEEN_VISITS:
        visits.seen_last_visit = visits.seen
    if is_filling or not visits.seen:
        visits.seen_last_visit = newest
    visits.seen = max(visits.seen, newest)
    # Most looks write nothing, so they do not wait for a run's transaction.
    if model_to_dict(visits) != before or now - visits.last_at > timedelta(minutes=1):
        visits.last_at = now
        visits.save(update_fields=[name for name in before if name not in ("id", "caught_up")])
