"""Updates stored verdicts when a rule, correction or message changes, and previews a draft rule's effect."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from apps.core.chunks import chunks
from apps.core.models import Preferences
from apps.mail.changes import note_changed
from apps.mail.models import Message
from apps.triage import rules
from apps.triage.assessments import forget_assessments, with_judgment
from apps.triage.mentions import select_mentions
from apps.triage.models import QueuedMessage, SenderRule, SentMailNote, Verdict

CHUNK = 100


@transaction.atomic
def forget_verdict(message: Message, was_fragment: bool, **kwargs: Any) -> None:
    """Drops what was said of a message once a fuller copy arrives, so that it is judged again.

    A first verdict costs nothing to give again. The model's stands unless it saw only a fragment.
    """
    if was_fragment or QueuedMessage.objects.filter(message=message, claimed_by_job=None).exists():
        forget_assessments(message)
    SentMailNote.objects.filter(message=message).delete()
    note_changed([message.pk])


@transaction.atomic
def decide_again(verdicts: QuerySet[Verdict]) -> None:
    """Brings verdicts in line with the reader's corrections and rules, with no model call."""
    Preferences.lock()
    reader_rules = rules.ReaderRules()
    for ids in chunks(list(verdicts.values_list("pk", flat=True)), CHUNK):
        chunk, changed = list(with_judgment(Verdict.objects.filter(pk__in=ids))), []
        for verdict in chunk:
            before = [getattr(verdict, name) for name in rules.DECIDED_FIELDS]
            rules.decide(verdict, reader_rules)
            if before != [getattr(verdict, name) for name in rules.DECIDED_FIELDS]:
                changed.append(verdict)
        Verdict.objects.bulk_update(changed, rules.DECIDED_FIELDS)
        note_changed({verdict.pk for verdict in changed} | select_mentions(chunk, reader_rules))


def reapply_rules(instance: SenderRule, created: bool = True, **kwargs: Any) -> None:
    """Decides verdicts again after a rule was added, edited or deleted.

    After an edit all are decided again, as what the rule matched before is not known.
    """
    decide_again(rules.verdicts_within_reach(instance) if created else Verdict.objects.all())


def moved_by(draft: SenderRule) -> Iterator[tuple[Verdict, str]]:
    """Yields each verdict that this rule would move, as it would be, with its present bucket.

    The newest is first, and nothing is saved.
    """
    reader_rules = rules.ReaderRules(draft)
    reach = Verdict.objects.all() if draft.pk else rules.verdicts_within_reach(draft)
    for verdict in with_judgment(reach).order_by("-message__received_at").iterator(CHUNK):
        before = verdict.bucket
        rules.decide(verdict, reader_rules)
        if verdict.bucket != before:
            yield verdict, before
