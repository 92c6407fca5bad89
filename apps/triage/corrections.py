"""The reader's own verdicts, and the rules that they suggest."""

from collections import defaultdict

from django.db import transaction
from django.utils import timezone

from apps.money.payment import Payment
from apps.runs.models import Json
from apps.triage.models import Correction, PaymentFix, SenderRule, Verdict
from apps.triage.verdicts import decide_again

SUGGEST_AFTER = 2


@transaction.atomic
def correct(message_id: int, bucket: str | None) -> None:
    """None takes the correction back."""
    if bucket:
        Correction.objects.update_or_create(pk=message_id, defaults={"bucket": bucket, "at": timezone.now()})
    else:
        Correction.objects.filter(pk=message_id).delete()
    decide_again(Verdict.objects.filter(pk=message_id))


@transaction.atomic
def fix_payment(message_ids: list[int], changes: Json | None) -> None:
    """Change these fields of each message's payment. None leaves them out of the ledger."""
    verdicts = Verdict.objects.filter(pk__in=message_ids)
    for verdict in verdicts:
        known = verdict.payment or verdict.judged_payment or {}
        payment = changes and Payment(**known | changes).model_dump(mode="json")
        PaymentFix.objects.update_or_create(pk=verdict.pk, defaults={"payment": payment})
    decide_again(verdicts)


@transaction.atomic
def restore_payment(message_ids: list[int]) -> None:
    PaymentFix.objects.filter(pk__in=message_ids).delete()
    decide_again(Verdict.objects.filter(pk__in=message_ids))


def suggested_rules() -> list[Json]:
    """For each sender whose mail the reader keeps moving, always to the same bucket."""
    ruled = {"", *SenderRule.objects.filter(match=SenderRule.Match.ADDRESS).values_list("pattern", flat=True)}
    corrections = Correction.objects.order_by("at").values_list("pk", "message__sender_email", "bucket")
    moves, latest = defaultdict(list), {}
    for pk, address, bucket in corrections:
        if address not in ruled:
            moves[address].append(bucket)
            latest[address] = pk
    return [
        {
            "sender_email": address,
            "bucket": buckets[0],
            "corrections": len(buckets),
            "message": latest[address],
        }
        for address, buckets in moves.items()
        if len(buckets) >= SUGGEST_AFTER and len(set(buckets)) == 1
    ]
