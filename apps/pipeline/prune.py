"""Deletes old runs and old mail from the database.

Mailboxes are not touched.
"""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q

from apps.core.chunks import chunks
from apps.core.clock import Window
from apps.core.models import Preferences
from apps.core.text import counted
from apps.followups.models import ItemMessage, Mark, OpenItem
from apps.mail.changes import note_changed
from apps.mail.models import Copy, Envelope, Message, Source, covered_by
from apps.mail.store import mail_forgotten
from apps.money.models import PaymentFix, PaymentMention
from apps.runs import lifecycle
from apps.runs.context import RunContext
from apps.runs.registry import WORKFLOWS
from apps.schedule.models import DeliveryMessage, EventMessage
from apps.schedule.queries import events_ahead
from apps.triage.models import Correction, Verdict


def prune(run: RunContext, window: Window) -> None:
    preferences = Preferences.load()
    runs, messages = sum(lifecycle.prune(name, preferences.keep_runs) for name in WORKFLOWS), 0
    if preferences.keep_mail_days:
        usual = preferences.window(window.until)  # This run's window may be shorter.
        cutoff = min(window.since, usual.since, window.until - timedelta(days=preferences.keep_mail_days))
        messages = forget_mail(cutoff, usual)
        if Envelope.objects.filter(received_at__lt=cutoff).only("pk").delete()[0] or messages:
            mail_forgotten.send(Message)
    if runs or messages:
        text = f"Pruned {counted(runs, 'old run')} and {counted(messages, 'old message')}."
        run.emit("store.pruned", text, runs=runs, messages=messages)


def forget_mail(cutoff: datetime, window: Window) -> int:
    """Deletes the mail from before the cutoff that nothing still needs, and returns how many messages went.

    Whole threads go or stay: without its reply, an answered request would open again.
    """
    # The next sync would take the first kind for new mail, and a server may yet bring back the second.
    unsettled = Copy.objects.filter(
        Q(source__enabled=True, source__resume_from__lte=F("message__received_at"))
        | Q(missing_since__gte=cutoff),
        message__received_at__lt=cutoff,
    )
    old = Message.objects.filter(received_at__lt=cutoff)
    if not old.exists():
        return 0
    unclosed = OpenItem.objects.filter(closed="").exclude(lapses_at__lt=window.until)
    reasons_to_keep = [
        Message.objects.filter(covered_by(replace(window, since=cutoff))).values("pk"),
        PaymentMention.objects.filter(holds=True).values("message"),
        PaymentFix.objects.values("message"),
        Verdict.objects.filter(unsure=True).values("pk"),
        Correction.objects.values("pk"),
        Mark.objects.filter(state=Mark.State.SNOOZED).values("message"),
        unsettled.values("message"),
        unclosed.values("lead"),
        EventMessage.objects.filter(event__in=events_ahead(window.until)).values("message"),
    ]
    for ids in reasons_to_keep:
        old = old.exclude(thread__in=Message.objects.filter(pk__in=ids).values("thread"))
    doomed = list(without_joined_threads(dict(old.values_list("pk", "thread"))))
    if doomed:
        with transaction.atomic():
            Preferences.lock()
            Source.objects.exclude(pruned_before__gt=cutoff).update(pruned_before=cutoff)
            for chunk in chunks(doomed):
                Message.objects.filter(pk__in=chunk).only("pk").delete()
            note_changed(doomed)
    return len(doomed)


def without_joined_threads(threads: dict[int, str]) -> dict[int, str]:
    """Spares a thread that shares an item, event or delivery with mail that stays: it may close that."""
    groups: dict[tuple[str, int], set[int]] = defaultdict(set)
    for model, row in ((ItemMessage, "item"), (EventMessage, "event"), (DeliveryMessage, "delivery")):
        for ids in chunks(threads):
            rows = model.objects.filter(message__in=ids).values(row)
            for pk, message_id in model.objects.filter(**{f"{row}__in": rows}).values_list(row, "message"):
                groups[row, pk].add(message_id)
    for rows, name in ((ItemMessage.objects, "message"), (OpenItem.objects, "lead")):
        for ids in chunks(threads):
            for pair in rows.filter(changed_by__in=ids).values_list(name, "changed_by"):
                groups[name, pair[0]].update(pair)
    while spared := {
        threads[pk] for g in groups.values() if not g <= threads.keys() for pk in g & threads.keys()
    }:
        threads = {pk: thread for pk, thread in threads.items() if thread not in spared}
    return threads
