"""Runs a triage's judging stage: built-in verdicts, then any LLM's trial and batches, then the tally."""

import uuid
from datetime import timedelta

from django.utils import timezone

from apps.core.models import Preferences
from apps.core.text import counted
from apps.followups.marks import kept_open
from apps.followups.reconcile import reconcile
from apps.harness.errors import ModelError
from apps.harness.models import LanguageModel
from apps.harness.selection import model_if_any
from apps.joins.models import Judge
from apps.mail.ownership import mark_outgoing
from apps.pipeline.batches import judge_and_store, log_failure
from apps.pipeline.model_failures import ModelFailures, forget_blameless_attempts
from apps.pipeline.outcomes import with_outcomes
from apps.pipeline.plan import Plan
from apps.pipeline.reconcile import throttled_reconcile
from apps.pipeline.starting import trials_under_way
from apps.runs.context import RunContext
from apps.runs.models import Json
from apps.runs.registry import step
from apps.triage.agent import backlog
from apps.triage.agent.definition import SOURCE_AGENT, agent_for
from apps.triage.agent.model_judge import ModelJudge
from apps.triage.agent.prompt import Prompt
from apps.triage.examples import load_examples
from apps.triage.sorting import give_first_verdicts, sort_again
from apps.triage.trust.review import review
from apps.triage.trust.standing import State, judgments_by, standing_of
from apps.triage.trust.trial import hold_trial
from apps.triage.window import received_in


def sorting_model(plan: Plan) -> LanguageModel | None:
    name = plan.models[SOURCE_AGENT.name]
    return model_if_any(name)


def prepare(run: RunContext, plan: Plan) -> None:
    if model := sorting_model(plan):
        backlog.reset_claims(model.litellm_id)
        renew_verdicts(run, plan)  # The model is shown, and checked against, what the classifier found.


def renew_verdicts(run: RunContext, plan: Plan) -> None:
    if renewed := sort_again(plan.window, kept_open()):
        text = f"Sorted {counted(renewed, 'message')} again, as the classifier or your details have changed."
        run.emit("verdicts.renewed", text, messages=renewed)


def queue_batches(run: RunContext, plan: Plan) -> None:
    """Keeps one job waiting for each synced source that has work left.

    A job queues the next as it starts, so one source can fill every slot, and several take turns.
    """
    if not (model := sorting_model(plan)):
        return
    with run.locked():
        state, failures = standing_of(model).state, ModelFailures.of(run.run)
        if state == State.SET_ASIDE or failures.given_up or is_out_of_time(run, plan):
            return
        sources = [source for source in with_outcomes(plan.sources, run.run) if source["status"] != "skipped"]
        ids = [source["id"] for source in sources]
        # Once a model has been checked, a sample is no reason by itself to call it.
        is_new = not judgments_by(model).exists()
        if is_new or failures.judged_any or backlog.backlog(plan.window, ids).exists():
            backlog.sample_plain_mailings(plan.window, ids, model.litellm_id)
        for source in (each for each in sources if backlog.unclaimed(plan.window, each["id"]).exists()):
            prefix = f"judge:{source['id']}:"
            if state == State.UNTRIED:
                if model.litellm_id not in trials_under_way():  # Otherwise a triage follows that trial.
                    run.spawn(f"trial:{model.litellm_id[:150]}", try_new_model)
            elif not run.run.jobs.filter(name__startswith=prefix, done=False, slot=None).exists():
                name = prefix + uuid.uuid4().hex[:8]
                run.spawn(name, judge_batch, source_id=source["id"], source_name=source["name"])


@step
def try_new_model(run: RunContext) -> None:
    plan = Plan.of(run.payload)
    if (model := sorting_model(plan)) and standing_of(model).state == State.UNTRIED:
        try:
            hold_trial(run, model)
        except ModelError as error:
            log_failure(run, model.alias, "its trial", error, [])
    queue_batches(run, plan)


@step
def judge_batch(run: RunContext, source_id: int, source_name: str) -> None:
    plan, reader = Plan.of(run.payload), Preferences.load()
    if not (model := sorting_model(plan)):  # The run was resumed without one.
        return
    judge = ModelJudge(
        run, model, agent_for(source_id), Prompt(reader, plan.window.zone, load_examples()), source_name
    )
    with run.locked():
        backlog.release_claims(run.job.pk)  # A worker that died holding this job left them.
        failures, batch = ModelFailures.of(run.run), []
        is_trusted = standing_of(model).may_judge
        if is_trusted and not (failures.given_up or is_out_of_time(run, plan)):
            batch = backlog.next_batch(backlog.unclaimed(plan.window, source_id), failures.in_a_row)
        whole = backlog.to_read_whole(batch)
        batch = backlog.claim(judge.fit_to_context(batch, whole), run.job.pk)
    if batch or not is_trusted:
        queue_batches(run, plan)
    if batch:
        judge_and_store(judge, batch, whole)
        review(run, model)
        reconcile(plan.replayed_at)
        backlog.release_claims(run.job.pk)
        queue_batches(run, plan)


def is_out_of_time(run: RunContext, plan: Plan) -> bool:
    first = run.run.events.filter(type="batch.started").first() if plan.model_minutes else None
    return bool(first and timezone.now() - first.at > timedelta(minutes=plan.model_minutes or 0))


def conclude(run: RunContext, plan: Plan) -> Json:
    """Ends the judging stage, logs each source's result, and returns how the model did.

    It asks the database, not the model, what was judged.
    """
    mark_outgoing()  # Sources sync side by side, and the last may have named another address.
    # A source that was skipped may have stored mail earlier.
    give_first_verdicts(plan.window, plan.source_ids, after_chunk=throttled_reconcile(plan))
    renew_verdicts(run, plan)
    if model := sorting_model(plan):
        review(run, model)  # The reader may have corrected or answered mail since the last batch.
    failures = ModelFailures.of(run.run)
    forget_blameless_attempts(run.run, failures)
    is_set_aside = model and standing_of(model).is_set_aside
    left = 0 if is_set_aside else backlog.backlog(plan.window, plan.source_ids).count()
    is_failing = failures.given_up or (failures.in_a_row and not failures.judged_any)
    fault = failures.last_reason if left and is_failing else None
    if fault:
        text = f"Giving up on the model; {counted(left, 'first verdict')} will be tried again next run."
        run.emit("model.gave_up", text, reason=fault, left=left)
    out_of_time = bool(left and failures.judged_any and not fault and is_out_of_time(run, plan))
    if out_of_time:
        run.emit(
            "model.out_of_time", f"The model's time is up, with {left} left for the next run.", left=left
        )
    for source in with_outcomes(plan.sources, run.run):
        if source["status"] in ("done", "partial"):
            judged = received_in(plan.window, [source["id"]]).exclude(verdict=None)
            total, by_model = judged.count(), judged.filter(verdict__judgment__judge=Judge.MODEL).count()
            stored = f"{counted(total, 'verdict')} stored, {by_model} by the model"
            text = f"{source['name']}: {source['status']}, {stored}."
            run.emit(
                f"source.{source['status']}", text, source=source["name"], verdicts=total, by_model=by_model
            )
    return {"judged_any": failures.judged_any, "fault": fault, "out_of_time": out_of_time}
