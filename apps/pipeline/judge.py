"""The second stage of a triage: the model works through each source, a batch a job."""

import uuid
from datetime import timedelta

from django.utils import timezone

from apps.core.text import counted
from apps.followups.marks import kept_open
from apps.followups.reconcile import reconcile
from apps.harness.selection import model_named
from apps.mail.ownership import mark_outgoing
from apps.pipeline.outcomes import with_outcomes
from apps.pipeline.plan import Plan
from apps.pipeline.reconcile import now_and_then
from apps.runs.context import RunContext
from apps.runs.models import Json
from apps.runs.registry import step
from apps.triage.agent import backlog
from apps.triage.agent.definition import SOURCE_AGENT
from apps.triage.agent.judge import Judge, Record, excuse_messages
from apps.triage.sorting import give_first_verdicts, sort_again
from apps.triage.verdicts import received_in


def prepare(plan: Plan) -> None:
    if name := plan.models[SOURCE_AGENT.name]:
        backlog.start_afresh(model_named(name).litellm_id)


def queue_batches(run: RunContext, plan: Plan) -> None:
    """Keep one job waiting for each synced source that has work left.

    A job queues the next as it starts, so one source can fill every slot, and several take turns.
    """
    if not plan.models[SOURCE_AGENT.name]:
        return
    with run.locked():
        if Record.of(run.run).given_up or is_out_of_time(run, plan):
            return
        for source in with_outcomes(plan.sources, run.run):
            prefix = f"judge:{source['id']}:"
            if (
                source["status"] != "skipped"
                and not run.run.jobs.filter(name__startswith=prefix, done=False, slot=None).exists()
                and backlog.unclaimed(plan.window, source["id"]).exists()
            ):
                run.spawn(
                    prefix + uuid.uuid4().hex[:8],
                    judge_batch,
                    source_id=source["id"],
                    source_name=source["name"],
                )


@step
def judge_batch(run: RunContext, source_id: int, source_name: str) -> None:
    plan = Plan.of(run.payload)
    name = plan.models[SOURCE_AGENT.name]
    if not name:  # resumed without one
        return
    judge = Judge(run, model_named(name), plan.window.zone, source_id, source_name)
    with run.locked():
        backlog.release_claims(run.job.pk)  # a worker that died holding this job left them
        record = Record.of(run.run)
        if record.given_up or is_out_of_time(run, plan):
            return
        candidates = backlog.next_batch(backlog.unclaimed(plan.window, source_id), record.failures_in_a_row)
        batch = backlog.claim(judge.that_fit(candidates), run.job.pk)
    if not batch:
        return
    queue_batches(run, plan)
    judge.judge(batch)
    reconcile(plan.replayed_at)
    backlog.release_claims(run.job.pk)
    queue_batches(run, plan)


def is_out_of_time(run: RunContext, plan: Plan) -> bool:
    first = run.run.events.filter(type="batch.started").first() if plan.model_minutes else None
    return bool(first and timezone.now() - first.at > timedelta(minutes=plan.model_minutes or 0))


def conclude(run: RunContext, plan: Plan) -> Json:
    """Ask the database, not the model, what was judged."""
    mark_outgoing()  # Sources sync side by side, and the last may have named another address.
    # A source that was skipped may have stored mail earlier.
    give_first_verdicts(plan.window, plan.source_ids, after_chunk=now_and_then(plan))
    if renewed := sort_again(plan.window, kept_open()):
        text = (
            f"Sorted {counted(renewed, 'message')} again, as the classifier or your addresses have changed."
        )
        run.emit("verdicts.renewed", text, messages=renewed)
    record = Record.of(run.run)
    excuse_messages(run.run, record)
    left = backlog.backlog(plan.window, plan.source_ids).count()
    is_failing = record.given_up or (record.failures_in_a_row and not record.judged_any)
    fault = record.last_failure if left and is_failing else None
    if fault:
        text = f"Giving up on the model; {counted(left, 'first verdict')} will be tried again next run."
        run.emit("model.gave_up", text, reason=fault, left=left)
    out_of_time = bool(left and record.judged_any and not fault and is_out_of_time(run, plan))
    if out_of_time:
        run.emit(
            "model.out_of_time", f"The model's time is up, with {left} left for the next run.", left=left
        )
    for source in with_outcomes(plan.sources, run.run):
        if source["status"] in ("done", "partial"):
            judged = received_in(plan.window, [source["id"]]).exclude(verdict=None)
            total, by_model = judged.count(), judged.filter(queued=None).count()
            stored = f"{counted(total, 'verdict')} stored, {by_model} by the model"
            text = f"{source['name']}: {source['status']}, {stored}."
            run.emit(
                f"source.{source['status']}", text, source=source["name"], verdicts=total, by_model=by_model
            )
    return {"judged_any": record.judged_any, "fault": fault, "out_of_time": out_of_time}
