"""Defines the form fields for a list of message ids and for a date."""

from datetime import date
from typing import Any

from django import forms

from apps.mail.models import Message


class MessageIds(forms.Field):
    """Takes comma-separated ids, in one value or several, and drops those that are no longer stored."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        parts = (part for text in value or [] for part in text.split(","))
        ids = list(dict.fromkeys(int(part) for part in parts if part.isdecimal() and len(part) < 18))[:5000]
        stored = set(Message.objects.filter(pk__in=ids).values_list("pk", flat=True))
        return [pk for pk in ids if pk in stored]


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date", "min": "1970-01-01", "max": "2200-01-01"}, format="%Y-%m-%d")

    def validate(self, value: date | None) -> None:
        if value and not 1970 <= value.year <= 2200:
            raise forms.ValidationError("Give a day between 1970 and 2200.")
