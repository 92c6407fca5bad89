"""Registers the briefing's sections in the admin, and hides Celery beat's schedule models."""

import django_celery_beat.admin  # noqa: F401 (it registers what is taken away below)
from django.contrib import admin
from django_celery_beat.models import (
    ClockedSchedule,
    CrontabSchedule,
    IntervalSchedule,
    PeriodicTask,
    SolarSchedule,
)

from apps.briefing.models import Section
from apps.core.admin import FixedRowsAdmin

# The schedule has a page of its own in Settings.
admin.site.unregister([ClockedSchedule, CrontabSchedule, IntervalSchedule, PeriodicTask, SolarSchedule])


@admin.register(Section)
class SectionAdmin(FixedRowsAdmin):
    list_display = ["key", "title", "position", "hidden"]
    list_editable = ["title", "position", "hidden"]
    list_display_links = None
