"""Gives stored mail its built-in verdicts, and again when the judge or what it knows has changed."""

from collections.abc import Collection, Iterator
from contextlib import nullcontext
from dataclasses import replace
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Q, QuerySet

from apps.core.clock import Window
from apps.core.models import Preferences
from apps.mail.identity import hashed
from apps.mail.models import Message, covered_by, messages_from
from apps.people.history import Relation
from apps.people.records import HEADERS, accept_history, history_changed_since, history_for, record_contacts
from apps.triage import rules
from apps.triage.builtin.classifier import VERSION, first_verdict
from apps.triage.builtin.own_words import own_words_of
from apps.triage.examples import leaning, load_examples
from apps.triage.facts import BUCKETS
from apps.triage.models import OwnWords, Verdict
from apps.triage.second_core import second_core
from apps.triage.verdicts import received_in

CHUNK = 100
WORTH_A_PROCESS = 1500  # messages
NOTICED = [
    "asks",
    "surely_action",
    "suspicion",
    "addresses_an_ai",
    "known_sender",
    "is_offer",
    "journeys",
    "version",
    "relation",
]


def version_for(preferences: Preferences) -> str:
    return f"{VERSION}:{hashed(' '.join(sorted(preferences.own_addresses)))[:12]}"


def fingerprint(relation: Relation) -> str:
    return hashed(repr(relation))[:16]


def chunks(message_ids: list[int]) -> Iterator[QuerySet[Message]]:
    for start in range(0, len(message_ids), CHUNK):
        yield Message.objects.filter(pk__in=message_ids[start : start + CHUNK]).order_by("pk")


def headers_of(message_ids: list[int]) -> Iterator[Message]:
    return (message for chunk in chunks(message_ids) for message in chunk.only(*HEADERS))


def built_in_verdicts(message_ids: list[int], zone: ZoneInfo, wanted: Q) -> Iterator[list[Verdict]]:
    """Yields unsaved verdicts, a chunk at a time, for those of the messages that are still `wanted`."""
    preferences, examples, history = Preferences.load(), load_examples(), history_for(headers_of(message_ids))
    version = version_for(preferences)
    for chunk in chunks(message_ids):
        verdicts = []
        for message in chunk.filter(wanted):
            relation = history.relation(message)
            verdict = first_verdict(message, preferences, zone, relation, leaning(examples, message))
            verdict.version, verdict.relation = version, fingerprint(relation)
            verdicts.append(verdict)
        yield verdicts


def give_first_verdicts(window: Window, source_ids: list[int]) -> int:
    record_contacts()
    note_own_words(messages_from(source_ids).filter(own_words=None), window.zone)
    unjudged = list(received_in(window, source_ids).filter(verdict=None).values_list("pk", flat=True))
    if not unjudged:
        return 0
    with second_core(unjudged[::-1], window.zone) if len(unjudged) >= WORTH_A_PROCESS else nullcontext():
        judge(unjudged, window.zone)
    return len(unjudged)


def judge(message_ids: list[int], zone: ZoneInfo) -> None:
    for verdicts in built_in_verdicts(message_ids, zone, Q(verdict=None)):
        wishes = rules.Wishes()
        for verdict in verdicts:
            rules.decide(verdict, wishes)
        # Another source may hold the same message and be first.
        Verdict.objects.bulk_create(verdicts, ignore_conflicts=True)


def note_own_words(sent: QuerySet[Message], zone: ZoneInfo) -> None:
    version = version_for(Preferences.load())
    notes = [own_words_of(message, zone) for message in sent.filter(outgoing=True).iterator(CHUNK)]
    for note in notes:
        note.version = version
    fields = ["request", "promise", "due", "version"]
    OwnWords.objects.bulk_create(
        notes, update_conflicts=True, unique_fields=["message"], update_fields=fields, batch_size=CHUNK
    )


def note_own_words_again(window: Window, kept_open: Collection[int]) -> None:
    """Renews an earlier judge's notes that are in the window, or say that something is open."""
    is_shown = Q(message__received_at__gte=window.since) | ~Q(request="", promise="")
    stale = OwnWords.objects.exclude(version=version_for(Preferences.load())).filter(is_shown)
    ids = [pk for pk in stale.values_list("pk", flat=True) if pk not in kept_open]
    for chunk in chunks(ids):
        note_own_words(chunk, window.zone)


def sort_again(window: Window, kept_open: Collection[int]) -> int:
    """Renews the verdicts that another judge gave, or that lacked older mail which has been synced since.

    `kept_open` names the messages that the reader snoozed or reopened. Returns how many had another judge.
    """
    # This run's window may be shorter than the page's.
    window = replace(window, since=min(window.since, Preferences.load().window(window.until).since))
    note_own_words_again(window, kept_open)
    received = Verdict.objects.filter(message__outgoing=False)
    recent = Message.objects.filter(covered_by(window)).values("pk")
    has_facts = Q(judged_payment__isnull=False) | Q(meeting__isnull=False) | ~Q(journeys=[])
    is_shown = Q(pk__in=recent) | Q(bucket="action") | Q(judged_bucket="action") | has_facts
    outdated = list(
        received.exclude(version=version_for(Preferences.load()))
        .filter(is_shown)
        .values_list("pk", flat=True)
    )
    ids = sorted({*outdated, *with_other_history(window)})
    for verdicts in built_in_verdicts(ids, window.zone, Q()):
        replace_verdicts(verdicts, window, kept_open)
    accept_history()
    return len(outdated)


def with_other_history(window: Window) -> list[int]:
    """Sources sync side by side, and their order must not change a verdict."""
    if not (since := history_changed_since()):
        return []
    covered = Message.objects.filter(covered_by(window), outgoing=False, received_at__gte=since)
    later = Verdict.objects.filter(message__in=covered)
    seen = dict(later.values_list("pk", "relation"))
    history = history_for(headers_of(list(seen)))
    return [m.pk for m in headers_of(list(seen)) if fingerprint(history.relation(m)) != seen[m.pk]]


@transaction.atomic
def replace_verdicts(verdicts: list[Verdict], window: Window, kept_open: Collection[int]) -> None:
    """A model's judgment stays, and gains only what the built-in judge now notices."""
    stored, wishes = Verdict.objects.in_bulk([verdict.pk for verdict in verdicts]), rules.Wishes()
    for verdict in (verdict for verdict in verdicts if verdict.pk in stored):
        old = stored[verdict.pk]
        was_action, is_action = old.judged_bucket == "action", verdict.judged_bucket == "action"
        if old.model:
            for name in NOTICED:
                setattr(old, name, getattr(verdict, name))
            old.message, verdict = verdict.message, old
        elif verdict.pk in kept_open and BUCKETS.index(verdict.judged_bucket) > BUCKETS.index(
            old.judged_bucket
        ):
            verdict.judged_bucket, verdict.judged_reason = old.judged_bucket, "You kept it open."
        elif is_action and not was_action and not verdict.message.is_covered_by(window):
            # The reader has long seen the last of it, so it does not come back as a request.
            verdict.judged_bucket, verdict.judged_reason = old.judged_bucket, old.judged_reason
        verdict.attempts, verdict.attempted_model = old.attempts, old.attempted_model
        rules.decide(verdict, wishes)
        verdict.save(force_update=True)
