"""Brings transactions, events, deliveries and open items up to date with the messages that changed."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.db import DatabaseError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.core.chunks import chunks
from apps.core.models import Preferences
from apps.followups.items import reconcile_items
from apps.followups.models import Reconciliation
from apps.joins.scope import Scope
from apps.mail.changes import note_changed
from apps.mail.models import Change, Message
from apps.money.reconcile import reconcile_payments
from apps.runs.models import ACTIVE, Run
from apps.schedule.deliveries import reconcile_deliveries
from apps.schedule.events import reconcile_events

logger = logging.getLogger(__name__)

# Raise this with any change to how mentions are joined or items closed. All rows are then made again.
VERSION = 1
BATCH = 500  # Other writers wait for no more than this many changes.


def reconcile(now: datetime | None = None) -> None:
    """Updates the joined rows for every message that is noted as changed.

    `now` is the clock of a run that replays a past day. It dates when items were first shown.
    """
    while Change.objects.exists():
        with transaction.atomic():
            Preferences.lock()
            state = Reconciliation.load()
            scope = Scope(ZoneInfo(state.zone), state.until)
            changes = dict(Change.objects.order_by("-pk").values_list("pk", "message_id")[:BATCH])
            ids = set(changes.values())
            stages = (reconcile_payments, reconcile_events, reconcile_deliveries)
            reconcile_items(ids.union(*(stage(ids, scope) for stage in stages)), scope, now or timezone.now())
            Change.objects.filter(pk__in=changes).delete()


def reconcile_within(scope: Scope, now: datetime | None = None) -> None:
    """Reconciles for this scope, which then holds until another is set."""
    with transaction.atomic():
        Preferences.lock()
        state = Reconciliation.load()
        if (state.version, state.zone) != (VERSION, scope.zone.key):
            note_all(Message.objects.all())
        elif state.until != scope.until:
            note_all(received_between(state.until, scope.until))
        Reconciliation.objects.update(version=VERSION, zone=scope.zone.key, until=scope.until)
    reconcile(now)


@contextmanager
def as_of(scope: Scope) -> Iterator[None]:
    """Makes the rows ignore mail after the scope's end, for the length of the `with` block."""
    try:
        reconcile_within(scope, scope.until)
        yield
    finally:
        if scope.until:
            reconcile_within(Scope(scope.zone), scope.until)


def received_between(*clocks: datetime | None) -> QuerySet[Message]:
    first, *last = sorted(filter(None, clocks))
    later = Message.objects.filter(received_at__gt=first)
    return later.filter(received_at__lte=last[0]) if last else later


def note_all(messages: QuerySet[Message]) -> None:
    for ids in chunks(list(messages.order_by("pk").values_list("pk", flat=True))):
        note_changed(ids)


def reconcile_at_startup(**kwargs: Any) -> None:
    """Makes the rows after an upgrade, and finishes whatever a crash interrupted."""
    state, zone = Reconciliation.load(), Preferences.load().zone
    try:
        if state.version != VERSION or (state.until and not Run.objects.filter(status__in=ACTIVE).exists()):
            reconcile_within(Scope(zone))
        reconcile()
    except DatabaseError:
        raise
    except Exception:
        # A triage fails on it and says so. A backup, or removing the source, must still work.
        logger.exception("Could not reconcile")


def reconcile_on_commit(**kwargs: Any) -> None:
    transaction.on_commit(reconcile)
