"""Starts, cancels, resumes and prunes runs.

Each change of status is one conditional update: whoever changes no row has lost the race.
"""

from collections.abc import Sequence
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models.functions import Now
from django.utils import timezone

from apps.core.errors import Problem, UsageProblem
from apps.runs.delivery import deliver, deliver_after_commit
from apps.runs.events import emit
from apps.runs.leases import RELEASED
from apps.runs.models import ACTIVE, RESUMABLE, Job, Json, Run, Status
from apps.runs.registry import WORKFLOWS


class AlreadyActive(Problem):
    def __init__(self, workflow: str) -> None:
        super().__init__(f"Another {workflow} is running; wait for it or cancel it.")


def find(run_id: int) -> Run:
    if run := Run.objects.filter(pk=run_id).first():
        return run
    raise UsageProblem(f"There is no run {run_id}; `nexo-mail runs` lists them.")


@transaction.atomic
def start(workflow: str, payload: Json, *, model: str = "", inline: bool = False) -> Run:
    exclusive = WORKFLOWS[workflow].exclusive
    try:
        run = Run.objects.create(
            workflow=workflow,
            payload=payload,
            model=model,
            inline=inline,
            exclusive=exclusive,
            heartbeat_at=Now(),
        )
    except IntegrityError:
        raise AlreadyActive(workflow) from None
    Job.objects.create(run=run, name=Job.WORKFLOW)
    emit(run.pk, "run.queued", f"{run} is queued.")
    deliver_after_commit(run)
    return run


@transaction.atomic
def move(run: Run, expected: Sequence[Status], status: Status, reason: str = "", **changes: Any) -> bool:
    finished_at = None if status in ACTIVE else timezone.now()
    moved = Run.objects.filter(pk=run.pk, status__in=expected).update(
        status=status, reason=reason, finished_at=finished_at, heartbeat_at=Now(), **changes
    )
    if moved:
        details = {"reason": reason} if reason else {}
        verb = "failed" if status == Status.FAILED else f"is {status}"
        emit(run.pk, f"run.{status}", f"{run} {verb}. {reason}".strip(), **details)
    return bool(moved)


@transaction.atomic
def cancel(run: Run) -> None:
    if not move(run, [*ACTIVE, *RESUMABLE], Status.CANCELLED):
        run.refresh_from_db()
        raise Problem(f"{run} has already ended ({run.status}); there is nothing to cancel.")
    # Its jobs can write no more to the run, and the next one must not wait for a server that hangs.
    run.jobs.exclude(slot=None).update(**RELEASED)
    transaction.on_commit(deliver)


def interrupt(run: Run, reason: str) -> None:
    move(run, ACTIVE, Status.INTERRUPTED, f"{reason} `nexo-mail resume {run.pk}` continues it.")


@transaction.atomic
def resume(run: Run, *, inline: bool = False, **changes: Any) -> Run:
    """Runs the workflow again from the top. Its checkpoints and finished jobs are not repeated."""
    try:
        moved = move(run, RESUMABLE, Status.QUEUED, inline=inline, **changes)
    except IntegrityError:
        raise AlreadyActive(run.workflow) from None
    run.refresh_from_db()
    if not moved:
        raise Problem(f"{run} is {run.status}; only a suspended or interrupted run can be resumed.")
    run.jobs.filter(name=Job.WORKFLOW).update(done=False)
    run.jobs.update(lost_leases=0)
    deliver_after_commit(run)
    return run


def prune(workflow: str, keep: int) -> int:
    """Deletes all but the newest runs of a workflow, with their events, transcripts and artifacts."""
    older = Run.objects.filter(workflow=workflow).values_list("pk", flat=True)[keep:]
    ended = Run.objects.filter(pk__in=list(older)).exclude(status__in=ACTIVE)
    return ended.only("pk").delete()[1].get(Run._meta.label, 0)
