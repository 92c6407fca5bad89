"""Brings transactions, events, deliveries and open items up to date with the messages that changed."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import QuerySet

from apps.core.chunks import chunks
from apps.core.models import Preferences
from apps.followups.items import reconcile_items
from apps.followups.models import Reconciliation
from apps.joins.scope import Scope
from apps.mail.changes import note_changed
from apps.mail.models import Change, Message
from apps.money.reconcile import reconcile_payments
from apps.schedule.deliveries import reconcile_deliveries
from apps.schedule.events import reconcile_events

# Raise this with any change to how mentions are joined or items closed. All rows are then made again.
VERSION = 1
BATCH = 500  # Other writers wait for no more than this many changes.


def reconcile() -> None:
    while Change.objects.exists():
        with transaction.atomic():
            Preferences.lock()
            state = Reconciliation.load()
            scope = Scope(ZoneInfo(state.zone), state.until)
            changes = dict(Change.objects.order_by("-pk").values_list("pk", "message_id")[:BATCH])
            ids = set(changes.values())
            stages = (reconcile_payments, reconcile_events, reconcile_deliveries)
            reconcile_items(ids.union(*(stage(ids, scope) for stage in stages)), scope)
            Change.objects.filter(pk__in=changes).delete()


def reconcile_within(scope: Scope) -> None:
    """Reconciles for this zone and clock, which then hold until they are set again."""
    with transaction.atomic():
        Preferences.lock()
        state = Reconciliation.load()
        if (state.version, state.zone) != (VERSION, scope.zone.key):
            note_all(Message.objects.all())
        elif state.until != scope.until:
            note_all(received_between(state.until, scope.until))
        Reconciliation.objects.update(version=VERSION, zone=scope.zone.key, until=scope.until)
    reconcile()


def received_between(*clocks: datetime | None) -> QuerySet[Message]:
    first, *last = sorted(filter(None, clocks))
    later = Message.objects.filter(received_at__gt=first)
    return later.filter(received_at__lte=last[0]) if last else later


def note_all(messages: QuerySet[Message]) -> None:
    for ids in chunks(list(messages.order_by("pk").values_list("pk", flat=True))):
        note_changed(ids)


def catch_up(**kwargs: Any) -> None:
    """Makes the rows after an upgrade, and finishes whatever a crash interrupted."""
    if Reconciliation.load().version != VERSION:
        reconcile_within(Scope(Preferences.load().zone))
    reconcile()


def reconcile_on_commit(**kwargs: Any) -> None:
    transaction.on_commit(reconcile)
