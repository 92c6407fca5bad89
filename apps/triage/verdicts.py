from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import QuerySet

from apps.core.clock import Window
from apps.core.models import Preferences
from apps.mail.models import Message, messages_from
from apps.triage import rules
from apps.triage.builtin.classifier import first_verdict
from apps.triage.builtin.own_words import own_words_of
from apps.triage.history import History, first_written_to
from apps.triage.models import OwnWords, SenderRule, Verdict
from apps.triage.second_core import second_core

CHUNK = 100
WORTH_A_PROCESS = 1500  # messages


def received_in(window: Window, source_ids: list[int]) -> QuerySet[Message]:
    return messages_from(source_ids).filter(outgoing=False, received_at__range=(window.since, window.until))


def give_first_verdicts(window: Window, source_ids: list[int]) -> int:
    note_own_words(window, source_ids)
    unjudged = list(received_in(window, source_ids).filter(verdict=None).values_list("pk", flat=True))
    if not unjudged:
        return 0
    with second_core(unjudged[::-1], window.zone) if len(unjudged) >= WORTH_A_PROCESS else nullcontext():
        judge(unjudged, window.zone)
    return len(unjudged)


def judge(message_ids: list[int], zone: ZoneInfo) -> None:
    preferences, history = Preferences.load(), History.load()
    for start in range(0, len(message_ids), CHUNK):
        messages = Message.objects.filter(pk__in=message_ids[start : start + CHUNK], verdict=None)
        verdicts = [first_verdict(message, preferences, zone, history) for message in messages.order_by("pk")]
        wishes = rules.Wishes()
        for verdict in verdicts:
            rules.decide(verdict, wishes)
        # Another source may hold the same message and be first.
        Verdict.objects.bulk_create(verdicts, ignore_conflicts=True)


def forget_verdicts_on_strangers(window: Window, source_ids: list[int]) -> None:
    """Sent mail may be synced after what it answers, and that order must not change a verdict."""
    written = first_written_to()
    first = Verdict.objects.filter(model="", known_sender=False, message__in=received_in(window, source_ids))
    rows = first.values_list("pk", "message__sender_email", "message__received_at") if written else []
    stale = [pk for pk, sender, arrival in rows if written.get(sender, arrival) < arrival]
    for start in range(0, len(stale), CHUNK):
        first.filter(pk__in=stale[start : start + CHUNK]).delete()


def note_own_words(window: Window, source_ids: list[int]) -> None:
    sent = messages_from(source_ids).filter(outgoing=True, own_words=None)
    notes = [own_words_of(message, window.zone) for message in sent.iterator(CHUNK)]
    OwnWords.objects.bulk_create(notes, ignore_conflicts=True, batch_size=CHUNK)


def forget_verdict(message: Message, much: bool, **kwargs: Any) -> None:
    """A first verdict costs nothing to give again. The model's stands unless it saw only a fragment."""
    verdict = Verdict.objects.filter(message=message)
    (verdict if much else verdict.filter(model="", claimed_by_job=None)).delete()
    OwnWords.objects.filter(message=message).delete()


@transaction.atomic
def decide_again(verdicts: QuerySet[Verdict]) -> None:
    """Bring verdicts in line with the reader's corrections and rules, with no model call."""
    wishes = rules.Wishes()
    changed = []
    for verdict in verdicts.select_related("message").iterator(CHUNK):
        before = [getattr(verdict, name) for name in rules.DECIDED_FIELDS]
        rules.decide(verdict, wishes)
        if before != [getattr(verdict, name) for name in rules.DECIDED_FIELDS]:
            changed.append(verdict)
    Verdict.objects.bulk_update(changed, rules.DECIDED_FIELDS, batch_size=CHUNK)


def reapply_rules(instance: SenderRule, created: bool = True, **kwargs: Any) -> None:
    """After a rule was added or deleted; after an edit, what it matched before is not known."""
    decide_again(rules.reach_of(instance) if created else Verdict.objects.all())


def moved_by(draft: SenderRule) -> Iterator[tuple[Verdict, str]]:
    """Each verdict as it would be with this rule, newest first, and its present bucket. Nothing is saved."""
    wishes = rules.Wishes(draft)
    reach = Verdict.objects.all() if draft.pk else rules.reach_of(draft)
    for verdict in reach.select_related("message").order_by("-message__received_at").iterator(CHUNK):
        before = verdict.bucket
        rules.decide(verdict, wishes)
        if verdict.bucket != before:
            yield verdict, before
