"""Defines `ConflictCheck`, a form mixin that refuses to save a row that changed since the page was opened."""

import hashlib
from typing import Any

from django import forms
from django.db import models

STALE = (
    "This was changed elsewhere after you opened the page, so nothing was saved. "
    "Copy what you typed, open the page again, and make your change there."
)


class ConflictCheck(forms.Form):
    """Rejects a form if its row was changed after the page was opened.

    A form that lacks the hidden field, such as a script's, is not checked.
    """

    opened_as = forms.CharField(required=False, widget=forms.HiddenInput)
    watched: tuple[str, ...] = ()  # These name the columns whose change is a conflict.
    instance: Any

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        return self.stamp() if field_name == "opened_as" else super().get_initial_for_field(field, field_name)

    def stamp(self) -> str:
        row: models.Model = self.instance
        stored = type(row)._default_manager.filter(pk=row.pk).values_list(*self.watched).first()
        return hashlib.sha256(repr(stored).encode()).hexdigest()[:16] if stored else ""

    def clean(self) -> dict[str, Any] | None:
        if self.cleaned_data.get("opened_as") not in (None, "", self.stamp()):
            raise forms.ValidationError(STALE)
        return super().clean()
