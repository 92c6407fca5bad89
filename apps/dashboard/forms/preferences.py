"""Defines the forms for the reader's own details, and for the limits on time, cost and storage."""

import os
import re
from typing import Any
from zoneinfo import available_timezones

from django import forms

from apps.core.addresses import ADDRESS
from apps.core.forms import ConflictCheck
from apps.core.models import Preferences
from apps.core.text import one_line
from apps.core.triage_schedule import follow_time_zone


class PreferencesForm(ConflictCheck, forms.ModelForm[Preferences]):
    def __init__(self, data: Any = None) -> None:
        super().__init__(data, instance=Preferences.load(), label_suffix="")
        self.watched = tuple(name for name in self.fields if name != "opened_as")

    def save(self, commit: bool = True) -> Preferences:
        """Saves only its own columns, since a run may be writing the others."""
        self.instance.save(update_fields=self.watched)
        return self.instance  # type: ignore[no-any-return]


class ReaderForm(PreferencesForm):
    time_zone = forms.ChoiceField(choices=lambda: [(name, name) for name in sorted(available_timezones())])
    addresses = forms.CharField(
        label="Your addresses",
        required=False,
        max_length=20_000,
        widget=forms.Textarea({"rows": 3}),
        help_text="One a line. They tell what is written to you, and which mail is your own.",
    )

    class Meta:
        model = Preferences
        fields = ["name", "addresses", "time_zone", "currency", "about", "interests"]
        widgets = {"interests": forms.Textarea({"rows": 3, "maxlength": 2000})}

    def __init__(self, data: Any = None) -> None:
        super().__init__(data)
        self.zone_before = self.instance.zone
        self.initial["time_zone"] = self.zone_before.key
        if os.environ.get("NEXO_MAIL_TIME_ZONE"):
            self.fields["time_zone"].help_text = "While NEXO_MAIL_TIME_ZONE is set, that variable decides."

    def clean_addresses(self) -> str:
        lines = self.cleaned_data["addresses"].splitlines()
        if wrong := next(
            (line for line in lines if re.search(r"\w", line) and not ADDRESS.search(line)), None
        ):
            raise forms.ValidationError(f"“{one_line(wrong, 60)}” is no email address.")
        return "\n".join(dict.fromkeys(ADDRESS.findall("\n".join(lines).lower())))

    def save(self, commit: bool = True) -> Preferences:
        preferences = super().save()
        if preferences.zone != self.zone_before:
            follow_time_zone()
        return preferences


class LimitsForm(PreferencesForm):
    class Meta:
        model = Preferences
        fields = [
            *("window_days", "older_after_days", "daily_dollars", "daily_tokens"),
            *("keep_mail_days", "keep_runs", "slots", "model_minutes"),
        ]
