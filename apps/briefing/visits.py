"""Tracks the reader's visits, to tell which mail is new since they last caught up.

They catch up by saying so or by ending a visit.
"""

from datetime import timedelta

from django.forms import model_to_dict
from django.utils import timezone

from apps.briefing.models import Visits

BETWEEN_VISITS = timedelta(minutes=30)


def visits_now() -> Visits:
    """Returns the row as a look at this moment would leave it, without saving that."""
    visits = Visits.load()
    if timezone.now() - visits.last_at > BETWEEN_VISITS:
        visits.seen_last_visit = visits.seen
        if timezone.localdate(visits.last_at) < timezone.localdate():
            visits.seen_before_today, visits.closed_since = visits.seen, visits.last_at
    return visits


def note_look(newest: int, *, is_filling: bool = False) -> None:
    """Records that the reader has seen the mail up to the id `newest`.

    While the first triage fills the page, nothing on it is newer than the rest.
    """
    before, visits, now = model_to_dict(Visits.load()), visits_now(), timezone.now()
    if is_filling or not visits.seen:
        visits.seen_last_visit = newest
    visits.seen = max(visits.seen, newest)
    # Most looks write nothing, so they do not wait for a run's transaction.
    if model_to_dict(visits) != before or now - visits.last_at > timedelta(minutes=1):
        visits.last_at = now
        visits.save(update_fields=["last_at", "seen", "seen_last_visit", "seen_before_today", "closed_since"])
