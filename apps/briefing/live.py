"""The briefing as the stored rows have it now, for the page."""

from django.utils import timezone

from apps.briefing.digest import build_digest, model_notices
from apps.briefing.facts import gather
from apps.briefing.freshness import listed, staleness
from apps.briefing.narration.narrate import latest_narration
from apps.briefing.outcomes import with_outcomes
from apps.briefing.outline import day
from apps.core.models import Preferences
from apps.core.text import counted
from apps.core.timetable import TRIAGE
from apps.harness.selection import chosen_name
from apps.mail.models import Source
from apps.runs.models import ACTIVE, Checkpoint, Json, Run
from apps.triage.agent.definition import SOURCE_AGENT
from apps.triage.verdicts import received_in

MOST_OLDER = 100  # open actions from before the window, so that years of them cannot slow the page


def last_ended_triage() -> Run | None:
    return Run.objects.filter(workflow=TRIAGE).exclude(status__in=ACTIVE).order_by("-finished_at").first()


def live_digest(most_older: int | None = MOST_OLDER) -> Json:
    rows = Source.objects.in_bulk()
    sources = with_outcomes(listed(rows.values()), Checkpoint.objects.all())
    window = Preferences.load().window(timezone.now())
    for source in (source for source in sources if source["status"] == "done"):
        if stale := staleness(rows[source["id"]].synced_at, window):
            source.update(stale)
        elif unsorted := received_in(window, [source["id"]]).filter(verdict=None).count():
            source.update(
                status="partial", reason=f"The next triage sorts {counted(unsorted, 'more message')}."
            )
    facts = gather(window, [source["id"] for source in sources], most_older)
    last = last_ended_triage()
    result = (last and last.result) or {}
    notices = model_notices(
        facts,
        has_model=bool(chosen_name(SOURCE_AGENT.name)),
        judging_fault=result.get("judging_fault"),
        narration_fault=result.get("narration_fault"),
    )
    if last and last.reason:
        notices.insert(0, f"The last triage did not finish ({last.status}). {last.reason}")
    if facts.unlisted_before:
        notices.append(
            f"More actions from before {day(window.iso(facts.unlisted_before))} are open than are listed. "
            "A run's digest has them all, and Close several closes them by age."
        )
    digest = build_digest(facts, sources, latest_narration(), notices)
    return {**digest, "unlisted_before": facts.unlisted_before}
