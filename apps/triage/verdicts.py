from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from apps.core.clock import Window
from apps.core.models import Preferences
from apps.mail.models import Message, messages_from
from apps.triage import rules
from apps.triage.builtin.classifier import first_verdict
from apps.triage.models import Verdict

CHUNK = 200


def received_in(window: Window, source_ids: list[int]) -> QuerySet[Message]:
    return messages_from(source_ids).filter(outgoing=False, received_at__range=(window.since, window.until))


def give_first_verdicts(window: Window, source_ids: list[int]) -> int:
    preferences = Preferences.load()
    unjudged = list(received_in(window, source_ids).filter(verdict=None).values_list("pk", flat=True))
    for start in range(0, len(unjudged), CHUNK):
        messages = Message.objects.filter(pk__in=unjudged[start : start + CHUNK]).order_by("pk")
        verdicts = [first_verdict(message, preferences, window.zone) for message in messages]
        ranked = rules.ranked_rules()
        for verdict in verdicts:
            rules.decide(verdict, ranked)
        # Another source may hold the same message and be first.
        Verdict.objects.bulk_create(verdicts, ignore_conflicts=True)
    return len(unjudged)


def forget_verdict(message: Message, much: bool, **kwargs: Any) -> None:
    """A first verdict costs nothing to give again. The model's stands unless it saw only a fragment."""
    verdict = Verdict.objects.filter(message=message)
    (verdict if much else verdict.filter(model="", claimed_by_job=None)).delete()


@transaction.atomic
def reapply_rules(**kwargs: Any) -> None:
    """Bring every stored verdict in line with the rules, with no model call."""
    ranked = rules.ranked_rules()
    changed = []
    for verdict in Verdict.objects.select_related("message").iterator(CHUNK):
        before = [getattr(verdict, name) for name in rules.DECIDED_FIELDS]
        rules.decide(verdict, ranked)
        if before != [getattr(verdict, name) for name in rules.DECIDED_FIELDS]:
            changed.append(verdict)
    Verdict.objects.bulk_update(changed, rules.DECIDED_FIELDS, batch_size=CHUNK)
