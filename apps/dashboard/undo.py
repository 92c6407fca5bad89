"""Undoes a button's action, by restoring the database rows that were saved in a signed token."""

from collections.abc import Sequence
from typing import Any

from django.apps import apps
from django.core import serializers, signing
from django.db import transaction
from django.db.models import Model

from apps.core.errors import Problem
from apps.mail.changes import note_changed
from apps.triage.models import Correction, Verdict
from apps.triage.verdicts import decide_again

A_DAY = 24 * 60 * 60
SALT = "undo"

# These are a model, and a filter for the rows that are about to change.
Rows = tuple[type[Model], dict[str, Any]]


def token_for(*changing: Rows, messages: Sequence[int] = ()) -> str:
    """Returns a signed undo token that holds the rows as they are now. Call it before the change."""
    earlier = [
        [model._meta.label, where, serializers.serialize("json", model._default_manager.filter(**where))]
        for model, where in changing
    ]
    return signing.dumps([earlier, list(messages)], salt=SALT, compress=True)


@transaction.atomic
def undo(token: str) -> None:
    try:
        earlier, messages = signing.loads(token, salt=SALT, max_age=A_DAY)
    except signing.BadSignature:
        raise Problem("That can no longer be undone.") from None
    decided = messages if any(label == Correction._meta.label for label, _, _ in earlier) else []
    for label, where, rows in earlier:
        apps.get_model(label).objects.filter(**where).delete()
        for row in serializers.deserialize("json", rows):
            row.object.save()
    decide_again(Verdict.objects.filter(pk__in=decided))
    note_changed(messages)
