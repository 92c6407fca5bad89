"""Forgets old runs and old mail. Mailboxes are not touched."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Q

from apps.briefing.facts import gather
from apps.core.clock import Window
from apps.core.models import Preferences
from apps.core.text import counted
from apps.harness.models import Transcript
from apps.mail.models import Copy, Envelope, Message, Source
from apps.mail.store import mail_forgotten
from apps.runs import lifecycle
from apps.runs.context import RunContext
from apps.runs.models import ACTIVE, Artifact, Checkpoint, Run
from apps.runs.registry import WORKFLOWS

CHUNK = 500


def prune(run: RunContext, window: Window) -> None:
    preferences = Preferences.load()
    runs, messages = sum(lifecycle.prune(name, preferences.keep_runs) for name in WORKFLOWS), 0
    if preferences.keep_mail_days:
        usual = preferences.window(window.until)  # this run's may be shorter
        cutoff = min(window.since, usual.since, window.until - timedelta(days=preferences.keep_mail_days))
        messages = forget_mail(cutoff, usual)
        if Envelope.objects.filter(received_at__lt=cutoff).only("pk").delete()[0] or messages:
            mail_forgotten.send(Message)
    if runs or messages:
        text = f"Pruned {counted(runs, 'old run')} and {counted(messages, 'old message')}."
        run.emit("store.pruned", text, runs=runs, messages=messages)


def forget_mail(cutoff: datetime, window: Window) -> int:
    """Whole threads go or stay: without its reply, an answered request would open again."""
    # The next sync would take the first kind for new mail, and a server may yet bring back the second.
    unsettled = Copy.objects.filter(
        Q(source__enabled=True, source__resume_from__lte=F("message__received_at"))
        | Q(missing_since__gte=cutoff),
        message__received_at__lt=cutoff,
    )
    kept = Message.objects.filter(
        Q(received_at__gte=cutoff)
        | Q(verdict__payment__isnull=False)
        | Q(verdict__unsure=True)
        | Q(correction__isnull=False)
        | Q(payment_fix__isnull=False)
        | Q(marks__state="snoozed")
        | Q(pk__in=unsettled.values("message"))
    )
    old = Message.objects.filter(received_at__lt=cutoff).exclude(thread__in=kept.values("thread"))
    if not (threads := dict(old.values_list("pk", "thread"))):
        return 0
    facts = gather(window, list(Source.objects.values_list("pk", flat=True)))
    still_open = {entry.message.thread for entry in facts.entries} | {
        sent["thread"] for sent in [*facts.waiting, *facts.promised]
    }
    doomed = [pk for pk, thread in threads.items() if thread not in still_open]
    if doomed:
        with transaction.atomic():
            Source.objects.exclude(pruned_before__gt=cutoff).update(pruned_before=cutoff)
            for start in range(0, len(doomed), CHUNK):
                Message.objects.filter(pk__in=doomed[start : start + CHUNK]).only("pk").delete()
    return len(doomed)


def forget_quotations(instance: Source, **kwargs: Any) -> None:
    """A removed source's mail is also in the files, transcripts and narration of the runs that read it."""
    payloads = Run.objects.exclude(status__in=ACTIVE).values_list("pk", "payload")
    runs = [
        pk
        for pk, payload in payloads
        if any(s["id"] == instance.pk for s in payload.get("sources", [{"id": instance.pk}]))
    ]
    for model in (Artifact, Transcript):
        model.objects.filter(run__in=runs).delete()
    Checkpoint.objects.filter(
        Q(name__startswith="narrat") | Q(name__startswith="answer:"), run__in=runs
    ).delete()
