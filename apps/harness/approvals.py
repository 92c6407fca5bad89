"""Lists the tool calls that wait for the reader's approval, and records each decision."""

from django.db import transaction
from django.db.models import QuerySet

from apps.core.errors import Problem
from apps.harness.models import Approval
from apps.runs.context import lock
from apps.runs.events import emit
from apps.runs.models import Run, Status


def pending(run: Run) -> QuerySet[Approval]:
    return Approval.objects.filter(
        transcript__run=run, transcript__run__status=Status.SUSPENDED, state=Approval.State.PENDING
    )


def decided(run: Run) -> QuerySet[Approval]:
    return Approval.objects.filter(transcript__run=run).exclude(pk__in=pending(run))


@transaction.atomic
def decide(run: Run, approval_id: int, *, approve: bool) -> None:
    """Approves or refuses a waiting call. Resuming the run then carries the decision out."""
    lock(run)
    state = Approval.State.APPROVED if approve else Approval.State.REFUSED
    if not pending(run).filter(pk=approval_id).update(state=state):
        raise Problem(f"{run} has no call {approval_id} that waits for a decision.")
    deed = Approval.objects.get(pk=approval_id).tool.replace("_", " ")
    text = f"You {state} call {approval_id}, to {deed}.{'' if approve else ' Nothing was changed.'}"
    emit(run.pk, f"approval.{state}", text, approval=approval_id)
