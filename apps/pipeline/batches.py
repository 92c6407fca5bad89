"""Sends one batch of messages to the model, stores the checked verdicts, and logs how it went."""

from apps.core.models import Preferences
from apps.core.text import counted
from apps.harness.errors import CapReached, ContextExceeded, ModelError, ModelUnavailable
from apps.pipeline.model_failures import ModelFailures
from apps.runs.context import RunContext
from apps.triage.agent import backlog
from apps.triage.agent.answers import Misplaced
from apps.triage.agent.model_judge import Answer, ModelJudge
from apps.triage.assessments import Assessment, save_again
from apps.triage.trust.standing import note_batch, standing_of


def judge_and_store(judge: ModelJudge, batch: list[Assessment], whole: set[int]) -> None:
    run, name, ids = judge.run, judge.source_name, [first.message.pk for first in batch]
    emit(run, name, "batch.started", f"judging {counted(len(batch), 'message')}.", messages=ids)
    try:
        answer = judge.ask(batch, whole)
    except ModelError as error:
        if isinstance(error, ContextExceeded) and len(batch) > 1:
            emit(
                run,
                name,
                "batch.split",
                "the batch is too long for the model, so it is halved.",
                messages=ids,
            )
            judge_and_store(judge, batch[: len(batch) // 2], whole)
            if not ModelFailures.of(run.run).given_up:
                judge_and_store(judge, batch[len(batch) // 2 :], whole)
            return
        with run.locked():
            if isinstance(error, Misplaced):
                note_batch(judge.model, is_void=True)
            if not isinstance(error, CapReached):
                backlog.count_attempt(ids, judge.model.litellm_id)
            log_failure(run, name, "a batch", error, ids)
        return
    store(judge, ids, answer)


def log_failure(run: RunContext, name: str, what: str, error: ModelError, message_ids: list[int]) -> None:
    if isinstance(error, CapReached):
        emit(run, name, "model.capped", str(error), reason=str(error))
        return
    details = {"reason": str(error), "outage": isinstance(error, ModelUnavailable)}
    emit(run, name, "batch.failed", f"{what} failed. {error}", messages=message_ids, **details)


def store(judge: ModelJudge, ids: list[int], answer: Answer) -> None:
    run, name = judge.run, judge.source_name
    judged, to_read = [ids[at] for at in answer.judged], [ids[at] for at in answer.to_read]
    missing = [pk for pk in ids if pk not in judged and pk not in to_read]
    with run.locked():
        Preferences.lock()
        if not standing_of(judge.model).may_judge:  # It was set aside or removed while it judged these.
            return
        save_again(list(answer.judged.values()))
        backlog.read_whole_next(to_read)
        backlog.count_attempt(missing, judge.model.litellm_id)
        if len(ids) > 1:
            note_batch(judge.model, is_void=False)
        run.note_progress()
        for position, names in answer.dropped.items():
            text = f"message {ids[position]} does not hold the model's {', '.join(names)}; dropped."
            emit(run, name, "claim.dropped", text, message=ids[position], claims=names)
        reads = f", and asks to read {len(to_read)} whole" if to_read else ""
        text = f"the model judged {len(judged)} of {len(ids)}{reads}."
        emit(run, name, "batch.judged", text, messages=judged, missing=missing, to_read=to_read)


def emit(run: RunContext, source_name: str, type: str, text: str, **data: object) -> None:
    run.emit(type, f"{source_name}: {text}", source=source_name, **data)
