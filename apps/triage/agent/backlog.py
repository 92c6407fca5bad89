"""Keeps the language model's queue: picks which messages it reads, forms batches and counts attempts."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, zip_longest

from django.db.models import F, Q, QuerySet

from apps.core.chunks import chunks
from apps.core.clock import Window
from apps.joins.models import Judge
from apps.mail.models import Message
from apps.triage.agent.definition import follows_own_skills
from apps.triage.assessments import Assessment, builtin_assessments
from apps.triage.choices import BUCKETS
from apps.triage.models import Judgment, QueuedMessage
from apps.triage.window import received_in

# A message that got no valid verdict is tried again in a smaller batch. After the last, its first one stands.
BATCH_SIZES = (24, 4, 1)
LEAST_SAMPLE, MORE_FOR_A_SURPRISE, MOST_SAMPLE = 6, 4, 40


def worth_reading(window: Window, source_ids: list[int]) -> QuerySet[Message]:
    """Returns the window's messages that a model should read.

    Muted mail is never sent to a model, and a plain mailing only if a skill may concern it.
    """
    is_worth_it = Q(traits__is_plain_mailing=False) | Q(queued__is_wanted=True)
    if ruled := [pk for pk in source_ids if follows_own_skills(pk)]:
        is_worth_it |= Q(pk__in=received_in(window, ruled))
    return received_in(window, source_ids).filter(is_worth_it, verdict__muted=False)


def without_model_verdict(window: Window, source_ids: list[int]) -> QuerySet[QueuedMessage]:
    return QueuedMessage.objects.filter(message__in=worth_reading(window, source_ids))


def backlog(window: Window, source_ids: list[int]) -> QuerySet[QueuedMessage]:
    return without_model_verdict(window, source_ids).filter(attempts__lt=len(BATCH_SIZES))


def unclaimed(window: Window, source_id: int) -> QuerySet[QueuedMessage]:
    return backlog(window, [source_id]).filter(claimed_by_job=None)


def reset_claims(model_id: str) -> None:
    """Releases every claim, and resets the attempts that another model made.

    Only one triage is active, so any claim is a dead run's. Attempts count for one model.
    """
    QueuedMessage.objects.exclude(claimed_by_job=None).update(claimed_by_job=None)
    QueuedMessage.objects.filter(attempts__gt=0).exclude(attempted_model=model_id).update(attempts=0)


def queue(message_ids: Iterable[int], *, is_wanted: bool = False) -> None:
    rows = (QueuedMessage(message_id=pk, is_wanted=is_wanted) for pk in message_ids)
    QueuedMessage.objects.bulk_create(rows, ignore_conflicts=True)


def queue_again(window: Window, source_ids: list[int]) -> None:
    """Has the model judge the window again. Each of its verdicts holds until the new one is stored."""
    judged = received_in(window, source_ids).exclude(verdict=None)
    QueuedMessage.objects.filter(message__in=judged).update(attempts=0)
    for ids in chunks(list(judged.filter(queued=None).values_list("pk", flat=True))):
        queue(ids, is_wanted=True)


def sample_plain_mailings(window: Window, source_ids: list[int], model_id: str) -> None:
    """Sends a few of the window's plain mailings after all, to check the model on them.

    Each that it takes for more than noise adds to the sample, since one of the two judges is then wrong.
    """
    plain = received_in(window, source_ids).filter(traits__is_plain_mailing=True, verdict__muted=False)
    judged = Judgment.objects.filter(message__in=plain, judge=Judge.MODEL, model=model_id)
    size = min(LEAST_SAMPLE + MORE_FOR_A_SURPRISE * judged.exclude(bucket="noise").count(), MOST_SAMPLE)
    queued = QueuedMessage.objects.filter(message__in=plain)
    if (lacking := size - judged.count() - queued.filter(is_wanted=True).count()) <= 0:
        return
    newest = queued.filter(is_wanted=False).order_by("-message__received_at")[: 10 * MOST_SAMPLE]
    seen: Counter[str] = Counter()
    turns = {}
    for pk, sender in newest.values_list("pk", "message__sender_email"):
        turns[pk] = seen[sender]
        seen[sender] += 1
    QueuedMessage.objects.filter(pk__in=sorted(turns, key=turns.__getitem__)[:lacking]).update(is_wanted=True)


def next_batch(waiting: QuerySet[QueuedMessage], failures_in_a_row: int) -> list[Assessment]:
    """Returns the newest untried mail, each thread together and in its order.

    The buckets take turns, so that the first batch already shows a model that ignores what it reads.
    """
    if not (first := waiting.order_by("attempts", "reads_whole").first()):
        return []
    size = BATCH_SIZES[min(max(first.attempts, failures_in_a_row), len(BATCH_SIZES) - 1)]
    alike = waiting.filter(attempts=first.attempts, reads_whole=first.reads_whole)
    if first.attempts and failures_in_a_row:
        # The batch must change, as one message that the server rejects would fail it every time.
        size = min(size, (alike.count() + 1) // 2)
    newest = alike.filter(message__traits__addresses_an_ai=False).order_by("-message__received_at", "pk")
    by_bucket = (
        newest.filter(message__verdict__judgment__bucket=bucket).values_list("message__thread", flat=True)[
            :size
        ]
        for bucket in BUCKETS
    )
    threads = list(dict.fromkeys(filter(None, chain(*zip_longest(*by_bucket)))))
    members = newest.filter(message__thread__in=threads).reverse().values_list("pk", "message__thread")
    ids = [pk for pk, thread in sorted(members, key=lambda member: threads.index(member[1]))]
    # A message that addresses an AI goes alone, so that it cannot steer its neighbours.
    return builtin_assessments(ids[:size] or [first.pk])


def to_read_whole(batch: list[Assessment]) -> set[int]:
    asked = QueuedMessage.objects.filter(pk__in=[first.message.pk for first in batch], reads_whole=True)
    return set(asked.values_list("pk", flat=True))


def read_whole_next(message_ids: list[int]) -> None:
    QueuedMessage.objects.filter(pk__in=message_ids).update(reads_whole=True)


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
