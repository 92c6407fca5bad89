"""The messages that still wait for the model, and claiming a batch of them."""

from django.db.models import F, QuerySet

from apps.core.clock import Window
from apps.triage.agent.prompt import is_cut
from apps.triage.models import Verdict
from apps.triage.verdicts import received_in

# A message that got no valid verdict is tried again in a smaller batch. After the last, its first one stands.
BATCH_SIZES = (16, 4, 1)


def without_model_verdict(window: Window, source_ids: list[int]) -> QuerySet[Verdict]:
    """Muted mail is left out: it is never sent to a model."""
    return Verdict.objects.filter(message__in=received_in(window, source_ids), model="", muted=False)


def backlog(window: Window, source_ids: list[int]) -> QuerySet[Verdict]:
    return without_model_verdict(window, source_ids).filter(attempts__lt=len(BATCH_SIZES))


def unclaimed(window: Window, source_id: int) -> QuerySet[Verdict]:
    return backlog(window, [source_id]).filter(claimed_by_job=None)


def start_afresh(model_id: str) -> None:
    """Only one triage is active, so any claim is a dead run's. Attempts count for one model."""
    Verdict.objects.exclude(claimed_by_job=None).update(claimed_by_job=None)
    Verdict.objects.filter(model="", attempts__gt=0).exclude(attempted_model=model_id).update(attempts=0)


def next_batch(waiting: QuerySet[Verdict], failures_in_a_row: int) -> list[Verdict]:
    """Untried mail first, and of that the likeliest actions and the newest."""
    order = ["attempts", "judged_bucket", "-message__received_at", "pk"]  # action < fyi < noise
    candidates = list(waiting.select_related("message").order_by(*order)[: 5 * BATCH_SIZES[0]])
    if not candidates or candidates[0].addresses_an_ai:
        return candidates[:1]  # alone, so that it cannot steer its neighbours
    attempts = candidates[0].attempts
    size = BATCH_SIZES[min(max(attempts, failures_in_a_row), len(BATCH_SIZES) - 1)]
    alike = [
        verdict for verdict in candidates if verdict.attempts == attempts and not verdict.addresses_an_ai
    ]
    if attempts and failures_in_a_row:
        # Never the same batch again: one message that the server rejects would fail it every time.
        size = min(size, (len(alike) + 1) // 2)
    if len(alike) > size:
        # To read one long message in full, the model is sent its batch again, so long ones go together.
        first_is_cut = is_cut(alike[0].message)
        alike.sort(key=lambda verdict: is_cut(verdict.message) != first_is_cut)
    return alike[:size]


def claim(batch: list[Verdict], job_id: int) -> list[Verdict]:
    free = Verdict.objects.filter(claimed_by_job=None, model="")
    return [verdict for verdict in batch if free.filter(pk=verdict.pk).update(claimed_by_job=job_id)]


def release_claims(job_id: int) -> None:
    Verdict.objects.filter(claimed_by_job=job_id).update(claimed_by_job=None)


def count_attempt(verdicts: list[Verdict], model_id: str) -> None:
    Verdict.objects.filter(pk__in=[verdict.pk for verdict in verdicts]).update(
        attempts=F("attempts") + 1, attempted_model=model_id
    )


def forget_attempts(message_ids: list[int]) -> None:
    Verdict.objects.filter(pk__in=message_ids).update(attempts=0)
