"""Registers notification targets and calendar feeds in the admin."""

import secrets
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from apps.core.errors import Problem
from apps.operations import notifications
from apps.operations.models import CalendarFeed, Target


class SecretForm(forms.ModelForm[Any]):
    """Edits a SecretHolder, whose secret can be written but never read back."""

    new_secret = forms.CharField(
        required=False,
        strip=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text="Stored encrypted and never shown. Leave it empty to keep the present one.",
    )
    secret_label = "Password"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_secret"].label = self.secret_label

    def save(self, commit: bool = True) -> Any:
        if self.cleaned_data["new_secret"]:
            self.instance.set_secret(self.cleaned_data["new_secret"])
            self.instance.secret_variable = ""
        return super().save(commit)


class TargetForm(SecretForm):
    secret_label = "Apprise address"

    def clean(self) -> None:
        given = self.cleaned_data
        if not (given.get("new_secret") or given.get("secret_variable") or self.instance.encrypted_secret):
            raise forms.ValidationError("Give an Apprise address, such as ntfys://ntfy.sh/your-topic.")
        if (given.get("quiet_from") is None) != (given.get("quiet_until") is None):
            raise forms.ValidationError("Give both ends of the quiet hours, or neither.")
        if given.get("new_secret"):
            try:
                notifications.notifier(given["new_secret"])
            except Problem as problem:
                raise forms.ValidationError(str(problem)) from None
        self.instance.failed_at = None
        super().clean()


@admin.register(Target)
class TargetAdmin(admin.ModelAdmin[Target]):
    form = TargetForm
    list_display = ["name", "briefing_at", "urgent_actions", "failing_sources", "failed_at"]
    actions = ["send_test"]
    fieldsets = [
        (
            None,
            {
                "fields": ["name", "new_secret", "secret_variable"],
                "description": "Senders and subjects go to this service, unless you choose counts only.",
            },
        ),
        ("What to send", {"fields": ["briefing_at", "urgent_actions", "failing_sources", "counts_only"]}),
        ("Quiet hours", {"fields": ["quiet_from", "quiet_until"]}),
    ]

    @admin.action(description="Send a test", permissions=["change"])
    def send_test(self, request: HttpRequest, targets: QuerySet[Target]) -> None:
        for target in targets:
            if notifications.send(target, "Nexo Mail", "This is a test."):
                messages.success(request, f"Sent to {target}.")
            else:
                messages.error(request, f"{target} did not take it; check its address.")


@admin.register(CalendarFeed)
class CalendarFeedAdmin(admin.ModelAdmin[CalendarFeed]):
    fields = ["name"]

    def save_model(self, request: HttpRequest, obj: CalendarFeed, form: Any, change: bool) -> None:
        if not change:
            obj.set_secret(token := secrets.token_urlsafe(32))
            address = request.build_absolute_uri(settings.PUBLIC_URL + reverse("calendar_feed", args=[token]))
            messages.warning(request, f"Subscribe to {address} in your calendar. It is shown only this once.")
        super().save_model(request, obj, form, change)
