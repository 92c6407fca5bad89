from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from apps.core.admin import SecretForm
from apps.core.errors import Problem
from apps.mail import sources
from apps.mail.connectors import connector_for, recognise
from apps.mail.models import Source


class LinesField(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return (super().to_python(value) or "").splitlines()


class SourceForm(SecretForm):
    folders = LinesField(
        label="Folders or boxes",
        required=False,
        help_text="One a line. Empty means the inbox, Sent and the archive, or HEY's usual boxes.",
    )
    accounts = LinesField(required=False, help_text="Of HEY or Apple Mail, one a line. Empty means all.")
    skipped_accounts = LinesField(
        required=False, help_text="Of Apple Mail, such as one that is connected directly."
    )
    ca_file = forms.CharField(
        label="CA file", required=False, help_text="For a self-signed certificate, such as Proton Bridge's."
    )
    accept_any_certificate = forms.BooleanField(
        required=False, help_text="Only from a server on this machine, and only without a CA file."
    )
    client_id = forms.CharField(
        required=False, help_text="Of your own app. After saving, sign in with `nexo-mail source login NAME`."
    )
    tenant = forms.CharField(required=False, help_text="Empty means common.")
    sign_in = forms.ChoiceField(
        label="Sign in",
        required=False,
        choices=[("", "With a code"), ("browser", "In a browser on this machine")],
        help_text="Many organisations block codes.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial.update(self.instance.options)

    def clean(self) -> None:
        if "target" not in self.cleaned_data:
            return
        source = self.instance
        try:
            source.kind, source.target = recognise(self.cleaned_data["target"])
            self.cleaned_data["target"] = source.target
            sources.change_settings(
                source, {name: self.cleaned_data.get(name, "") for name in sources.SETTINGS}
            )
            source.worker = self.cleaned_data.get("worker", "")
            # One that has stopped working can always be turned off.
            if self.cleaned_data["enabled"] and not source.is_elsewhere:
                connector_for(source).validate()
        except Problem as problem:
            raise forms.ValidationError(str(problem)) from None
        super().clean()


@admin.register(Source)
class SourceAdmin(admin.ModelAdmin[Source]):
    form = SourceForm
    list_display = ["name", "target", "enabled"]
    fieldsets = [
        (None, {"fields": ["name", "target", "new_secret", "secret_variable", "enabled"]}),
        ("Certificate", {"fields": ["ca_file", "accept_any_certificate"]}),
        ("What to read", {"fields": ["folders", "accounts", "skipped_accounts"]}),
        ("Microsoft sign-in", {"fields": ["client_id", "tenant", "sign_in"], "classes": ["collapse"]}),
        ("Several machines", {"fields": ["worker"], "classes": ["collapse"]}),
    ]

    def save_model(self, request: HttpRequest, obj: Source, form: Any, change: bool) -> None:
        sources.start_afresh(obj)
        super().save_model(request, obj, form, change)
        sources.remember_own_addresses(connector_for(obj))

    def get_deleted_objects(self, objs: Iterable[Source], request: HttpRequest) -> Any:
        # The stock page would list every stored copy.
        return [f"{source}, and its stored mail (the mailbox is untouched)" for source in objs], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Source) -> None:
        sources.remove(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Source]) -> None:
        for source in queryset:
            sources.remove(source)
