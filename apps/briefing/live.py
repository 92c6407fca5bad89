"""Builds the current briefing from the database, without running a triage."""

from django.utils import timezone

from apps.briefing.build import build_briefing
from apps.briefing.facts import CardLimits, gather
from apps.briefing.freshness import outcome_of
from apps.briefing.models import Narration, Visits
from apps.briefing.notices import model_notices
from apps.briefing.types import Briefing
from apps.briefing.visits import visits_now
from apps.core.models import Preferences
from apps.core.text import counted
from apps.core.triage_schedule import TRIAGE
from apps.harness.selection import chosen_model
from apps.mail.models import Source
from apps.runs.models import ACTIVE, Run
from apps.triage.agent.definition import SOURCE_AGENT
from apps.triage.window import received_in


def last_ended_triage() -> Run | None:
    return Run.objects.filter(workflow=TRIAGE).exclude(status__in=ACTIVE).order_by("-finished_at").first()


def live_briefing(limits: CardLimits | None = None, visits: Visits | None = None) -> Briefing:
    visits = visits or visits_now()
    window, rows = Preferences.load().window(timezone.now()), Source.objects.in_bulk()
    sources = [outcome_of(source, window) for source in rows.values()]
    for pk, source in zip(rows, sources, strict=True):
        if source.status == "done" and (unsorted := received_in(window, [pk]).filter(verdict=None).count()):
            source.status = "partial"
            source.reason = f"The next triage sorts {counted(unsorted, 'more message')}."
    last = last_ended_triage()
    # A fault of the model's is out of date once the reader has changed the settings.
    result = last.result if last and last.result and not Preferences.changed_since(last.created_at) else {}
    notices = model_notices(
        window,
        list(rows),
        chosen_model(SOURCE_AGENT.name),
        judging_fault=result.get("judging_fault"),
        narration_fault=result.get("narration_fault"),
    )
    if last and last.reason:
        notices.insert(0, f"The last triage did not finish ({last.status}). {last.reason}")
    facts = gather(
        window, visits.closed_since or window.yesterday, limits=limits, read_up_to=visits.read_up_to
    )
    return build_briefing(facts, sources, list(Narration.objects.all()), notices)
