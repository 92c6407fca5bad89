"""Saves the transactions, events and items built from several messages, writing only what has changed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from django.db import models

from apps.core.chunks import chunks
from apps.joins.models import JoinedRow

Joined = tuple[JoinedRow, Sequence[Any]]  # This is a row and its members.


def save_rows(model: type[JoinedRow], message_ids: set[int], joined: Iterable[Joined]) -> set[int]:
    """Replaces the rows that these messages begin. Returns the ids of the messages whose rows changed."""
    member_model, parent = model.members.field.model, model.members.field.attname
    stored: dict[tuple[int, int], JoinedRow] = {}
    stored_members = defaultdict(list)
    for ids in chunks(message_ids):
        rows = list(model._default_manager.filter(first_message__in=ids))
        stored |= {(row.first_message_id, row.position): row for row in rows}
        for member in member_model.objects.filter(**{f"{parent}__in": [row.pk for row in rows]}):
            stored_members[getattr(member, parent)].append(member)

    changed: set[int] = set()
    new_rows, new_members, old_members = [], [], []
    for row, members in joined:
        old = stored.pop((row.first_message_id, row.position), None)
        if old:
            row.pk = old.pk
            row.inherit(old)
        else:
            new_rows.append(row)
        had = {values_of(member, parent): member for member in stored_members[row.pk]}
        has = {values_of(member, parent): member for member in members}
        differs = old is not None and values_of(row) != values_of(old)
        if differs:
            row.save(force_update=True)
        if differs or had.keys() != has.keys():
            changed.update(member.message_id for member in (*had.values(), *members))
        old_members += [had[values].pk for values in had.keys() - has.keys()]
        new_members += [(row, has[values]) for values in has.keys() - had.keys()]

    changed.update(member.message_id for row in stored.values() for member in stored_members[row.pk])
    for pks in chunks(row.pk for row in stored.values()):
        model._default_manager.filter(pk__in=pks).delete()
    for pks in chunks(old_members):
        member_model.objects.filter(pk__in=pks).delete()
    model._default_manager.bulk_create(new_rows)
    for row, member in new_members:
        setattr(member, parent, row.pk)
    member_model.objects.bulk_create(member for _, member in new_members)
    return changed


def values_of(row: models.Model, without: str = "") -> tuple[Any, ...]:
    return tuple(getattr(row, name) for name in columns_of(type(row)) if name != without)


@cache
def columns_of(model: type[models.Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields if not field.primary_key]
