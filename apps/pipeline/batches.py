"""Sends one batch of messages to the model, stores the checked verdicts, and logs how it went."""

from dataclasses import dataclass

from apps.core.models import Preferences
from apps.core.text import counted
from apps.harness.errors import CapReached, ContextExceeded, ModelError, ModelUnavailable
from apps.runs.context import RunContext
from apps.runs.models import Run
from apps.triage.agent import backlog
from apps.triage.agent.answers import Misplaced
from apps.triage.agent.judge import Answer, Judge
from apps.triage.assessments import Assessment, save_again
from apps.triage.trust.standing import note_batch, standing_of

GIVE_UP_AFTER = 3  # This counts failed batches in a row.


@dataclass(frozen=True)
class Progress:
    """Holds how the model has done in a run so far, read from the run's log."""

    judged_any: bool
    failures_in_a_row: int
    last_failure: str
    is_capped: bool

    @classmethod
    def of(cls, run: Run) -> "Progress":
        last_success = run.events.filter(type="batch.judged").last()
        failures = list(
            run.events.filter(type="batch.failed", seq__gt=last_success.seq if last_success else 0)
        )
        cap = run.events.filter(type="model.capped").last()
        last = cap or (failures[-1] if failures else None)
        return cls(bool(last_success), len(failures), last.data["reason"] if last else "", bool(cap))

    @property
    def given_up(self) -> bool:
        return self.is_capped or self.failures_in_a_row >= GIVE_UP_AFTER


def forget_blameless_attempts(run: Run, progress: Progress) -> None:
    """Takes back the failed attempts that were not the messages' fault.

    An outage, or a model that judged nothing at all, says nothing about the messages that it failed on.
    """
    for failure in list(run.events.filter(type="batch.failed")):
        if failure.data["outage"] or not progress.judged_any:
            backlog.forget_attempts(failure.data["messages"])


def judge_and_store(judge: Judge, batch: list[Assessment], whole: set[int]) -> None:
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
            if not Progress.of(run.run).given_up:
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


def store(judge: Judge, ids: list[int], answer: Answer) -> None:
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
