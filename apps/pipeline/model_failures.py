"""Tracks a model's failed batches during a run, and decides when to give up on it."""

from dataclasses import dataclass

from apps.runs.models import Run
from apps.triage.agent import backlog

GIVE_UP_AFTER = 3  # This counts failed batches in a row.


@dataclass(frozen=True)
class ModelFailures:
    """Holds how the model has done in a run so far, read from the run's log."""

    judged_any: bool
    in_a_row: int
    last_reason: str
    is_capped: bool

    @classmethod
    def of(cls, run: Run) -> "ModelFailures":
        last_success = run.events.filter(type="batch.judged").last()
        failures = list(
            run.events.filter(type="batch.failed", seq__gt=last_success.seq if last_success else 0)
        )
        cap = run.events.filter(type="model.capped").last()
        last = cap or (failures[-1] if failures else None)
        return cls(bool(last_success), len(failures), last.data["reason"] if last else "", bool(cap))

    @property
    def given_up(self) -> bool:
        return self.is_capped or self.in_a_row >= GIVE_UP_AFTER


def forget_blameless_attempts(run: Run, failures: ModelFailures) -> None:
    """Takes back the failed attempts that were not the messages' fault.

    An outage, or a model that judged nothing at all, says nothing about the messages that it failed on.
    """
    for failure in list(run.events.filter(type="batch.failed")):
        if failure.data["outage"] or not failures.judged_any:
            backlog.forget_attempts(failure.data["messages"])
