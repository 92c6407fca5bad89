"""Stores the reader's corrections of a message's bucket, and suggests sender rules from them."""

from collections import defaultdict
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from apps.mail.changes import note_changed
from apps.triage.models import Correction, SenderRule, Verdict
from apps.triage.verdicts import decide_again

SUGGEST_AFTER = 2


@transaction.atomic
def correct(message_id: int, bucket: str | None) -> None:
    """Moves a message to the bucket that the reader chose. None takes the correction back."""
    if bucket:
        Correction.objects.update_or_create(pk=message_id, defaults={"bucket": bucket, "at": timezone.now()})
    else:
        Correction.objects.filter(pk=message_id).delete()
    decide_again(Verdict.objects.filter(pk=message_id))
    note_changed([message_id])


@dataclass
class SuggestedRule:
    sender_email: str
    bucket: str
    corrections: int
    message: int


def suggested_rules() -> list[SuggestedRule]:
    """Returns a rule for each sender whose mail the reader keeps moving, always to the same bucket."""
    ruled = {"", *SenderRule.objects.filter(match=SenderRule.Match.ADDRESS).values_list("pattern", flat=True)}
    corrections = Correction.objects.order_by("at").values_list("pk", "message__sender_email", "bucket")
    moves, latest = defaultdict(list), {}
    for pk, address, bucket in corrections:
        if address not in ruled:
            moves[address].append(bucket)
            latest[address] = pk
    return [
        SuggestedRule(address, buckets[0], len(buckets), latest[address])
        for address, buckets in moves.items()
        if len(buckets) >= SUGGEST_AFTER and len(set(buckets)) == 1
    ]
