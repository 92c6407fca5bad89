"""Takes back one action of the reader's. The page carries the earlier rows, signed."""

from collections.abc import Sequence
from typing import Any

from django.apps import apps
from django.core import serializers, signing
from django.db import transaction
from django.db.models import Model

from apps.core.errors import Problem
from apps.triage.models import Verdict
from apps.triage.verdicts import decide_again

A_DAY = 24 * 60 * 60

Rows = tuple[type[Model], dict[str, Any]]  # a model, and a filter for the rows that are about to change


def token_for(*changing: Rows, messages: Sequence[int] = ()) -> str:
    """Call it before the change."""
    earlier = [
        [model._meta.label, where, serializers.serialize("json", model._default_manager.filter(**where))]
        for model, where in changing
    ]
    return signing.dumps([earlier, list(messages)], salt=__name__, compress=True)


@transaction.atomic
def undo(token: str) -> None:
    try:
        earlier, messages = signing.loads(token, salt=__name__, max_age=A_DAY)
    except signing.BadSignature:
        raise Problem("That can no longer be undone.") from None
    for label, where, rows in earlier:
        apps.get_model(label).objects.filter(**where).delete()
        for row in serializers.deserialize("json", rows):
            row.object.save()
    decide_again(Verdict.objects.filter(pk__in=messages))
