"""Registers the briefing's sections in the admin, and hides Celery beat's schedule models."""

from typing import Any

import django_celery_beat.admin  # noqa: F401 (it registers what is taken away below)
from django.contrib import admin
from django.http import HttpRequest
from django_celery_beat.models import (
    ClockedSchedule,
    CrontabSchedule,
    IntervalSchedule,
    PeriodicTask,
    SolarSchedule,
)

from apps.briefing.models import Section

# The schedule has a page of its own in Settings.
admin.site.unregister([ClockedSchedule, CrontabSchedule, IntervalSchedule, PeriodicTask, SolarSchedule])


class FixedRowsAdmin(admin.ModelAdmin[Any]):
    """Lets the reader edit rows, but neither add nor delete them."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Section)
class SectionAdmin(FixedRowsAdmin):
    list_display = ["key", "title", "position", "hidden"]
    list_editable = ["title", "position", "hidden"]
    list_display_links = None
