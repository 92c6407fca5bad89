"""Customises the user admin, so that the last superuser cannot be deleted or demoted."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import User
from django.http import HttpRequest

NEEDED = ("is_active", "is_staff", "is_superuser")
LAST_READER = "No other account can read your mail and change these settings"


def leaves_no_reader(users: Iterable[User]) -> bool:
    return (
        not User.objects.filter(**dict.fromkeys(NEEDED, True)).exclude(pk__in=[u.pk for u in users]).exists()
    )


class ReaderChangeForm(UserChangeForm):  # type: ignore[type-arg]
    def clean(self) -> dict[str, Any] | None:
        if not all(map(self.cleaned_data.get, NEEDED)) and leaves_no_reader([self.instance]):
            raise forms.ValidationError(f"{LAST_READER}, so this one must stay active, staff and superuser.")
        return super().clean()


class ReaderAdmin(UserAdmin):  # type: ignore[type-arg]
    form = ReaderChangeForm

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        *listing, protected = super().get_deleted_objects(objs, request)
        return *listing, [*protected, f"{LAST_READER}."] if leaves_no_reader(objs) else protected


admin.site.unregister(User)
admin.site.register(User, ReaderAdmin)
