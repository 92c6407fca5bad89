from typing import Any

from django import forms

from apps.mail.models import Message


class MessageIds(forms.Field):
    """Comma-separated ids, in one value or several. Those that are no longer stored are dropped."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        parts = (part for text in value or [] for part in text.split(","))
        ids = list(dict.fromkeys(int(part) for part in parts if part.isdecimal() and len(part) < 18))[:5000]
        stored = set(Message.objects.filter(pk__in=ids).values_list("pk", flat=True))
        return [pk for pk in ids if pk in stored]
