"""Defines the `triage` workflow, from sync to published briefing, and the workflow that tries a model."""

from apps.briefing.build import build_briefing
from apps.briefing.models import Narration
from apps.briefing.narration.definition import SYNTHESIS_AGENT
from apps.briefing.narration.narrate import narrate
from apps.briefing.newsletters import issues_of
from apps.briefing.notices import model_notices
from apps.core.models import Preferences
from apps.core.triage_schedule import TRIAGE
from apps.harness.errors import CapReached, ModelError
from apps.harness.selection import model_if_any, model_named
from apps.pipeline import judging, sync
from apps.pipeline.outcomes import as_outcome, with_outcomes
from apps.pipeline.plan import Plan
from apps.pipeline.prune import prune
from apps.pipeline.publish import probe_sandbox, publish
from apps.pipeline.reconcile import reconciled_facts
from apps.pipeline.starting import TRIAL, apply_settings, is_setting_up, start_in_background
from apps.runs.context import RunContext, Suspended
from apps.runs.models import Json, Run, Status
from apps.runs.registry import Workflow, register
from apps.triage.trust.standing import standing_of
from apps.triage.trust.trial import hold_trial


def triage(run: RunContext) -> Json:
    plan = Plan.of(run.payload)
    run.checkpoint("probed", lambda: probe_sandbox(run))
    run.checkpoint("prepared", lambda: judging.prepare(run, plan))
    run.checkpoint("walked", lambda: sync.walk_sources(run, plan))
    run.join()
    judged = run.checkpoint("judged", lambda: judging.conclude(run, plan))
    facts = reconciled_facts(plan)

    narration, narration_fault, suspends = [], None, False
    narrator = model_if_any(plan.models[SYNTHESIS_AGENT.name])
    if not narrator or standing_of(narrator).is_set_aside:
        Narration.objects.all().delete()
    elif not judged["fault"]:
        try:
            narrate(run, narrator, facts)
            narration = list(Narration.objects.all())
        except ModelError as error:
            narration_fault = str(error)
            run.emit("narration.failed", f"The briefing uses plain extracts. {error}", reason=narration_fault)
            # A model that has just judged is worth another try; one that never answered is not waited for.
            suspends = judged["judged_any"] and not isinstance(error, CapReached)

    faults = {"judging_fault": judged["fault"], "narration_fault": narration_fault}
    sources = list(map(as_outcome, with_outcomes(plan.sources, run.run)))
    notices = model_notices(plan.window, plan.source_ids, judging.sorting_model(plan), **faults)
    briefing = build_briefing(facts, sources, narration, notices)
    briefing.newsletters = issues_of(briefing.messages, Preferences.load().interest_list)
    publish(run, briefing, Status.SUSPENDED if suspends else Status.DONE)
    if suspends:
        raise Suspended(f"{narration_fault} `nexo-mail resume {run.run.pk}` tries the narration again.")
    prune(run, plan.window)
    fields = ("name", "status", "reason", "messages")
    return {
        "counts": briefing.counts,
        "sources": [{name: getattr(source, name) for name in fields} for source in briefing.sources],
        "continues": judged["out_of_time"],
        **faults,
    }


def follow_triage(run: Run) -> None:
    if run.result and run.result["continues"] and not run.inline:
        start_in_background("backlog", Plan.of(run.payload).window.since.date())
    elif Preferences.changed_since(run.created_at):
        start_in_background("settings")


def try_model(run: RunContext) -> Json:
    try:
        hold_trial(run, model_named(run.payload["model"]))
    except ModelError as error:
        run.emit("trial.waits", f"The trial could not be held. {error}", reason=str(error))
        return {"fault": str(error)}
    return {"fault": None}


def follow_trial(run: Run) -> None:
    if not (run.inline or is_setting_up()):
        apply_settings()


register(Workflow(TRIAGE, triage, exclusive=True, after_done=follow_triage))
register(Workflow(TRIAL, try_model, after_done=follow_trial))
