from functools import partial

from apps.briefing.digest import build_digest, model_notices
from apps.briefing.facts import gather
from apps.briefing.narration.definition import SYNTHESIS_AGENT
from apps.briefing.narration.narrate import NARRATION, narrate
from apps.briefing.outcomes import with_outcomes
from apps.core.timetable import TRIAGE
from apps.harness.errors import CapReached, ModelError
from apps.harness.selection import model_named
from apps.pipeline import judge, sync
from apps.pipeline.plan import Plan
from apps.pipeline.prune import prune
from apps.pipeline.publish import probe_sandbox, publish
from apps.pipeline.starting import start_in_background
from apps.runs.context import RunContext, Suspended
from apps.runs.models import Json, Run, Status
from apps.runs.registry import Workflow, register
from apps.triage.agent.definition import SOURCE_AGENT


def triage(run: RunContext) -> Json:
    plan = Plan.of(run.payload)
    run.checkpoint("probed", lambda: probe_sandbox(run))
    run.checkpoint("prepared", lambda: judge.prepare(plan))
    run.checkpoint("walked", lambda: sync.walk_sources(run, plan))
    run.join()
    judged = run.checkpoint("judged", lambda: judge.conclude(run, plan))

    facts = gather(plan.window, plan.source_ids)
    narration, narration_fault, suspends = None, None, False
    if (narrator := plan.models[SYNTHESIS_AGENT.name]) and not judged["fault"]:
        try:
            narration = run.checkpoint(NARRATION, partial(narrate, run, model_named(narrator), facts))
        except ModelError as error:
            narration_fault = str(error)
            run.emit("narration.failed", f"The briefing uses plain extracts. {error}", reason=narration_fault)
            # A model that has just judged is worth another try; one that never answered is not waited for.
            suspends = judged["judged_any"] and not isinstance(error, CapReached)

    faults = {"judging_fault": judged["fault"], "narration_fault": narration_fault}
    sources = with_outcomes(plan.sources, run.run.checkpoints.all())
    notices = model_notices(facts, has_model=bool(plan.models[SOURCE_AGENT.name]), **faults)
    digest = build_digest(facts, sources, narration, notices)
    del facts  # on a large mailbox, the rows take more memory than the digest and its files
    publish(run, digest, Status.SUSPENDED if suspends else Status.DONE)
    if suspends:
        raise Suspended(f"{narration_fault} `nexo-mail resume {run.run.pk}` tries the narration again.")
    prune(run, plan.window)
    return {
        "counts": digest["counts"],
        "sources": digest["sources"],
        "continues": judged["out_of_time"],
        **faults,
    }


def continue_backlog(run: Run) -> None:
    if run.result and run.result["continues"] and not run.inline:
        start_in_background("backlog", Plan.of(run.payload).window.since.date())


register(Workflow(TRIAGE, triage, exclusive=True, after_done=continue_backlog))
