"""The briefing as the stored rows have it now, for the page."""

from django.utils import timezone

from apps.briefing.digest import build_digest, model_notices
from apps.briefing.facts import gather
from apps.briefing.narration.narrate import latest_narration
from apps.briefing.outcomes import with_outcomes
from apps.briefing.plan import TRIAGE
from apps.briefing.starting import listed
from apps.core.models import Preferences
from apps.core.text import counted
from apps.harness.selection import chosen_name
from apps.mail.models import Source
from apps.runs.models import ACTIVE, Checkpoint, Json, Run
from apps.triage.agent.definition import SOURCE_AGENT
from apps.triage.verdicts import received_in


def last_ended_triage() -> Run | None:
    return Run.objects.filter(workflow=TRIAGE).exclude(status__in=ACTIVE).order_by("-finished_at").first()


def live_digest() -> Json:
    sources = with_outcomes(listed(Source.objects.filter(enabled=True)), Checkpoint.objects.all())
    window = Preferences.load().window(timezone.now())
    for source in (source for source in sources if source["status"] == "done"):
        if unsorted := received_in(window, [source["id"]]).filter(verdict=None).count():
            source.update(
                status="partial", reason=f"The next triage sorts {counted(unsorted, 'more message')}."
            )
    facts = gather(window, [source["id"] for source in sources])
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
    return build_digest(facts, sources, latest_narration(), notices)
