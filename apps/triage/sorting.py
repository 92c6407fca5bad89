"""Runs the built-in classifier on stored mail, received and sent, and again when its results are stale."""

from collections.abc import Callable, Collection, Iterator
from contextlib import nullcontext
from dataclasses import replace
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from apps.core.chunks import chunks
from apps.core.clock import Window
from apps.core.models import Preferences
from apps.joins.models import Judge
from apps.mail.changes import note_changed
from apps.mail.identity import hashed
from apps.mail.models import Message, covered_by, messages_from
from apps.money.models import PaymentMention
from apps.people.history import Relation
from apps.people.history_store import (
    HEADERS,
    accept_history,
    history_changed_since,
    history_for,
    record_contacts,
)
from apps.schedule.models import EventMention
from apps.triage.assessments import Assessment, replace_rows, save_again, save_first
from apps.triage.builtin.classifier import VERSION, assess
from apps.triage.builtin.sent_mail import sent_mail_note
from apps.triage.choices import BUCKETS
from apps.triage.classifier_process import classifying_in_subprocess
from apps.triage.examples import bias_from_corrections, load_examples
from apps.triage.models import Judgment, SentMailNote, Traits, Verdict
from apps.triage.window import received_in

CHUNK = 100
LEAST_FOR_A_PROCESS = 1500  # Fewer messages are judged before a second process has paid for its start.
PROVISIONAL = "provisional"  # This version marks a judgment that was made before its source was read whole.


def version_for(preferences: Preferences) -> str:
    about = [*sorted(preferences.own_addresses), preferences.currency, *preferences.interest_list]
    return f"{VERSION}:{hashed(' '.join(about))[:12]}"


def fingerprint(relation: Relation) -> str:
    return hashed(repr(relation))[:16]


def in_chunks(message_ids: list[int]) -> Iterator[QuerySet[Message]]:
    return (Message.objects.filter(pk__in=ids).order_by("pk") for ids in chunks(message_ids, CHUNK))


def headers_of(message_ids: list[int]) -> Iterator[Message]:
    return (message for chunk in in_chunks(message_ids) for message in chunk.only(*HEADERS))


def assess_all(message_ids: list[int], zone: ZoneInfo, wanted: Q) -> Iterator[list[Assessment]]:
    """Yields the built-in view, a chunk at a time, of those of the messages that are still `wanted`."""
    preferences, examples, history = Preferences.load(), load_examples(), history_for(headers_of(message_ids))
    version = version_for(preferences)
    for chunk in in_chunks(message_ids):
        assessments = []
        for message in chunk.filter(wanted):
            relation = history.relation(message)
            assessment = assess(
                message, preferences, zone, relation, bias_from_corrections(examples, message)
            )
            assessment.judgment.version, assessment.traits.relation = version, fingerprint(relation)
            assessments.append(assessment)
        yield assessments


def unjudged_newest_first(window: Window, source_ids: list[int]) -> QuerySet[Message, int]:
    """Returns the ids of the mail without a verdict, once all that bears on a verdict is recorded."""
    record_contacts()
    note_sent_mail(messages_from(source_ids).filter(sent_note=None), window.zone)
    unjudged = received_in(window, source_ids).filter(verdict=None)
    return unjudged.order_by("-received_at", "-pk").values_list("pk", flat=True)


def give_provisional_verdicts(window: Window, source_id: int, most: int) -> int:
    """Judges the newest mail of a source that is still being read. `give_first_verdicts` does so again."""
    ids = list(unjudged_newest_first(window, [source_id])[:most])
    for assessments in assess_all(ids, window.zone, Q(verdict=None)):
        for assessment in assessments:
            assessment.judgment.version = PROVISIONAL
        save_first(assessments)
    return len(ids)


def give_first_verdicts(window: Window, source_ids: list[int], after_chunk: Callable[[], None]) -> int:
    unjudged = list(unjudged_newest_first(window, source_ids))
    early = received_in(window, source_ids).filter(judgments__version=PROVISIONAL)
    provisional = list(early.values_list("pk", flat=True))
    is_long = len(unjudged) >= LEAST_FOR_A_PROCESS
    with classifying_in_subprocess(unjudged[::-1], window.zone) if is_long else nullcontext():
        for assessments in assess_all(provisional, window.zone, Q()) if provisional else []:
            save_again(assessments)
        if unjudged:
            classify_unjudged(unjudged, window.zone, after_chunk)
    return len(provisional) + len(unjudged)


def classify_unjudged(
    message_ids: list[int], zone: ZoneInfo, after_chunk: Callable[[], None] = lambda: None
) -> None:
    for assessments in assess_all(message_ids, zone, Q(verdict=None)):
        save_first(assessments)
        after_chunk()


def note_sent_mail(sent: QuerySet[Message], zone: ZoneInfo) -> None:
    version = version_for(Preferences.load())
    notes = [sent_mail_note(message, zone) for message in sent.filter(outgoing=True).iterator(CHUNK)]
    for note in notes:
        note.version = version
    if notes:
        with transaction.atomic():
            Preferences.lock()
            replace_rows(SentMailNote, notes, ["message"])
            note_changed(note.pk for note in notes)


def note_sent_mail_again(window: Window, kept_open: Collection[int]) -> None:
    """Renews the outdated notes on sent mail that is in the window, or in a thread with something open."""
    open_threads = SentMailNote.objects.exclude(request="", promise="").values("message__thread")
    is_shown = Q(message__received_at__gte=window.since) | Q(message__thread__in=open_threads)
    stale = SentMailNote.objects.exclude(version=version_for(Preferences.load())).filter(is_shown)
    ids = [pk for pk in stale.values_list("pk", flat=True) if pk not in kept_open]
    for chunk in in_chunks(ids):
        note_sent_mail(chunk, window.zone)


def sort_again(window: Window, kept_open: Collection[int]) -> int:
    """Renews the verdicts of an older classifier or older settings, and those that lacked older mail.

    `kept_open` names the messages that the reader snoozed or reopened. Returns how many were outdated.
    """
    # This run's window may be shorter than the page's.
    window = replace(window, since=min(window.since, Preferences.load().window(window.until).since))
    note_sent_mail_again(window, kept_open)
    received = Verdict.objects.filter(message__outgoing=False)
    recent = Message.objects.filter(covered_by(window)).values("pk")
    is_shown = Q(pk__in=recent) | Q(bucket="action") | Q(judgment__bucket="action")
    for mentions in (PaymentMention, EventMention):
        is_shown |= Q(pk__in=mentions.objects.values("message"))
    current = Judgment.objects.filter(judge=Judge.BUILTIN, version=version_for(Preferences.load()))
    is_current = Exists(current.filter(message=OuterRef("pk")))
    outdated = list(received.filter(is_shown, ~is_current).values_list("pk", flat=True))
    ids = sorted({*outdated, *with_other_history(window)})
    for assessments in assess_all(ids, window.zone, Q()):
        replace_judgments(assessments, window, kept_open)
    accept_history()
    return len(outdated)


def with_other_history(window: Window) -> list[int]:
    """Returns the ids of the messages whose sender's history has changed since they were judged.

    Sources sync side by side, and their order must not change a verdict.
    """
    if not (since := history_changed_since()):
        return []
    covered = Message.objects.filter(covered_by(window), outgoing=False, received_at__gte=since)
    later = Traits.objects.filter(message__in=covered)
    seen = dict(later.values_list("pk", "relation"))
    history = history_for(headers_of(list(seen)))
    return [m.pk for m in headers_of(list(seen)) if fingerprint(history.relation(m)) != seen[m.pk]]


@transaction.atomic
def replace_judgments(assessments: list[Assessment], window: Window, kept_open: Collection[int]) -> None:
    ids = [assessment.message.pk for assessment in assessments]
    stored = {old.message_id: old for old in Judgment.objects.filter(message__in=ids, judge=Judge.BUILTIN)}
    for assessment in assessments:
        message, new = assessment.message, assessment.judgment
        if not (old := stored.get(message.pk)):
            continue
        if message.pk in kept_open and BUCKETS.index(new.bucket) > BUCKETS.index(old.bucket):
            new.bucket, new.reason = old.bucket, "You kept it open."
        elif new.bucket == "action" and old.bucket != "action" and not message.is_covered_by(window):
            # The reader has long seen the last of it, so it does not come back as a request.
            new.bucket, new.reason = old.bucket, old.reason
    save_again(assessments)
