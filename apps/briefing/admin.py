from typing import Any

import django_celery_beat.admin  # noqa: F401 (registers what is replaced below)
from django import forms
from django.apps import apps
from django.contrib import admin
from django_celery_beat.models import ClockedSchedule, PeriodicTask, SolarSchedule

from apps.briefing.models import Section
from apps.core.admin import FixedRowsAdmin

# Of django-celery-beat's admin, a reader has one question: when?
admin.site.unregister([ClockedSchedule, PeriodicTask, SolarSchedule])
apps.get_app_config("django_celery_beat").verbose_name = "Schedule"


class TimetableForm(forms.ModelForm[Any]):
    def clean(self) -> dict[str, Any]:
        if bool(self.cleaned_data.get("interval")) == bool(self.cleaned_data.get("crontab")):
            raise forms.ValidationError(
                "Choose either an interval or a crontab (set times of day), not both."
            )
        return self.cleaned_data


@admin.register(PeriodicTask)
class TimetableAdmin(FixedRowsAdmin):
    form = TimetableForm
    list_display = ["name", "scheduler", "enabled", "last_run_at"]
    fields = ["enabled", "interval", "crontab"]


@admin.register(Section)
class SectionAdmin(FixedRowsAdmin):
    list_display = ["key", "title", "position", "hidden"]
    list_editable = ["title", "position", "hidden"]
    list_display_links = None
