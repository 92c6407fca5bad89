"""Provides the base form and base ModelAdmin that other apps use in the Django admin."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest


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


class FixedRowsAdmin(admin.ModelAdmin[Any]):
    """Lets the reader edit rows, but neither add nor delete them."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
