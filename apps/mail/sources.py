"""Names, configures, resets and deletes `Source` rows, and records their refused sign-ins."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.core.models import Preferences
from apps.core.text import printable
from apps.mail.changes import note_changed
from apps.mail.connectors import CONNECTORS, connector_for
from apps.mail.connectors.base import Connector, SignInRefused
from apps.mail.connectors.files import FileConnector
from apps.mail.models import NOT_SYNCED_YET, Message, Source
from apps.mail.store import mail_forgotten

SETTINGS = {name for connector in CONNECTORS for name in connector.settings}


def free_name(source: Source) -> str:
    wanted = printable(connector_for(source).default_name())[:190]
    taken = set(Source.objects.exclude(pk=source.pk).values_list("name", flat=True))
    candidates = (wanted, *(f"{wanted} ({number})" for number in range(2, len(taken) + 2)))
    return next(name for name in candidates if name not in taken)


def file_source(path: str) -> Source:
    """Returns the source that reads this path, unsaved if there is none yet."""
    source = Source(kind=FileConnector.kind, target=FileConnector.recognise(path or ".") or "")
    source.name = free_name(source)
    return Source.objects.filter(kind=source.kind, target=source.target).first() or source


def remember_own_addresses(connector: Connector) -> None:
    if connector.own_addresses - Preferences.load().given_addresses:
        Preferences.add_addresses(connector.own_addresses)


def note_sign_in(source: Source) -> None:
    if source.refusal:
        Source.objects.filter(pk=source.pk).update(refusal="", refusals=0, refused_at=None)


def note_refusal(source: Source, refusal: SignInRefused) -> None:
    refusals = source.refusals + 1
    refused_at = timezone.now() if refusals >= refusal.certain_after else None
    Source.objects.filter(pk=source.pk).update(refusal=str(refusal), refusals=refusals, refused_at=refused_at)


def change_settings(source: Source, changes: dict[str, Any]) -> None:
    """Sets a source's options from values as people type them. An empty one removes the setting."""
    for name, typed in changes.items():
        if isinstance(typed, bool):
            source.options[name] = typed
            continue
        values = [value.strip() for value in ([typed] if isinstance(typed, str) else typed) if value.strip()]
        source.options[name] = values and (values[0] if isinstance(typed, str) else values)
    source.options = {name: value for name, value in source.options.items() if value}


def reset_sync_state(source: Source) -> None:
    """Resets a source that the reader has changed: what it covered, or refused, no longer holds."""
    source.cursor, source.history_since = {}, None
    source.refusal, source.refusals, source.refused_at = "", 0, None
    if source.status != "done":
        source.status, source.reason, source.notices, source.failing_since = (
            "skipped",
            NOT_SYNCED_YET,
            [],
            None,
        )


@transaction.atomic
def remove(source: Source) -> None:
    """Forgets the source and the mail that came only from it. The mailbox itself is untouched."""
    Preferences.lock()
    note_changed(source.copies.values_list("message", flat=True))
    source.delete()
    Message.objects.filter(copies=None).only("pk").delete()
    mail_forgotten.send(Message)
