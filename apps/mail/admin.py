from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from apps.core.admin import SecretForm
from apps.core.errors import UsageProblem
from apps.mail import sources
from apps.mail.connectors import connector_for, recognise
from apps.mail.models import Source


class SourceForm(SecretForm):
    ca_file = forms.CharField(
        label="CA file", required=False, help_text="For an IMAP server whose certificate is self-signed."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["ca_file"] = self.instance.options.get("ca_file", "")

    def clean_target(self) -> str:
        try:
            kind, target = recognise(self.cleaned_data["target"])
        except UsageProblem as problem:
            raise forms.ValidationError(str(problem)) from None
        connector = connector_for(Source(kind=kind, target=target))
        if (
            "target" in self.changed_data
            and not connector.needs_password
            and (fault := connector.unavailable())
        ):
            raise forms.ValidationError(fault)
        self.instance.kind = kind
        return target

    def save(self, commit: bool = True) -> Any:
        self.instance.options["ca_file"] = self.cleaned_data["ca_file"] or None
        return super().save(commit)


@admin.register(Source)
class SourceAdmin(admin.ModelAdmin[Source]):
    form = SourceForm
    list_display = ["name", "target", "enabled"]
    fields = ["name", "target", "new_secret", "secret_variable", "ca_file", "enabled"]

    def save_model(self, request: HttpRequest, obj: Source, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        sources.remember_own_address(obj)

    def get_deleted_objects(self, objs: Iterable[Source], request: HttpRequest) -> Any:
        # The stock page would list every stored copy.
        return [f"{source}, and its stored mail (the mailbox is untouched)" for source in objs], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Source) -> None:
        sources.remove(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Source]) -> None:
        for source in queryset:
            sources.remove(source)
