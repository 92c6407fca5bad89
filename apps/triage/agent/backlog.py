"""The messages that still wait for the model, and claiming a batch of them."""

from django.db.models import F, QuerySet

from apps.core.clock import Window
from apps.triage.agent.prompt import is_cut
from apps.triage.assessments import Assessment, stored_assessments
from apps.triage.models import QueuedMessage
from apps.triage.verdicts import received_in

# A message that got no valid verdict is tried again in a smaller batch. After the last, its first one stands.
BATCH_SIZES = (16, 4, 1)


def without_model_verdict(window: Window, source_ids: list[int]) -> QuerySet[QueuedMessage]:
    """Muted mail is left out: it is never sent to a model."""
    return QueuedMessage.objects.filter(
        message__in=received_in(window, source_ids).filter(verdict__muted=False)
    )


def backlog(window: Window, source_ids: list[int]) -> QuerySet[QueuedMessage]:
    return without_model_verdict(window, source_ids).filter(attempts__lt=len(BATCH_SIZES))


def unclaimed(window: Window, source_id: int) -> QuerySet[QueuedMessage]:
    return backlog(window, [source_id]).filter(claimed_by_job=None)


def start_afresh(model_id: str) -> None:
    """Only one triage is active, so any claim is a dead run's. Attempts count for one model."""
    QueuedMessage.objects.exclude(claimed_by_job=None).update(claimed_by_job=None)
    QueuedMessage.objects.filter(attempts__gt=0).exclude(attempted_model=model_id).update(attempts=0)


def next_batch(waiting: QuerySet[QueuedMessage], failures_in_a_row: int) -> list[Assessment]:
    """Untried mail first, and of that the likeliest actions and the newest."""
    # As text, action sorts before fyi, and that before noise.
    order = ["attempts", "message__verdict__judgment__bucket", "-message__received_at", "pk"]
    tried = dict(waiting.order_by(*order).values_list("pk", "attempts")[: 5 * BATCH_SIZES[0]])
    candidates = stored_assessments(list(tried))
    if not candidates or candidates[0].traits.addresses_an_ai:
        return candidates[:1]  # alone, so that it cannot steer its neighbours
    attempts = tried[candidates[0].message.pk]
    size = BATCH_SIZES[min(max(attempts, failures_in_a_row), len(BATCH_SIZES) - 1)]
    alike = [c for c in candidates if tried[c.message.pk] == attempts and not c.traits.addresses_an_ai]
    if attempts and failures_in_a_row:
        # Never the same batch again: one message that the server rejects would fail it every time.
        size = min(size, (len(alike) + 1) // 2)
    if len(alike) > size:
        # To read one long message in full, the model is sent its batch again, so long ones go together.
        first_is_cut = is_cut(alike[0].message)
        alike.sort(key=lambda first: is_cut(first.message) != first_is_cut)
    return alike[:size]


def claim(batch: list[Assessment], job_id: int) -> list[Assessment]:
    free = QueuedMessage.objects.filter(claimed_by_job=None)
    return [first for first in batch if free.filter(pk=first.message.pk).update(claimed_by_job=job_id)]


def release_claims(job_id: int) -> None:
    QueuedMessage.objects.filter(claimed_by_job=job_id).update(claimed_by_job=None)


def count_attempt(message_ids: list[int], model_id: str) -> None:
    queued = QueuedMessage.objects.filter(pk__in=message_ids)
    queued.update(attempts=F("attempts") + 1, attempted_model=model_id)


def forget_attempts(message_ids: list[int]) -> None:
    QueuedMessage.objects.filter(pk__in=message_ids).update(attempts=0)
