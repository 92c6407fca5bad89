"""Cuts django-celery-beat's admin down to the one question that a reader has: when?"""

from typing import Any

import django_celery_beat.admin  # noqa: F401 (registers what is replaced below)
from django import forms
from django.apps import apps
from django.contrib import admin
from django_celery_beat.models import ClockedSchedule, PeriodicTask, SolarSchedule

from apps.core.admin import FixedRowsAdmin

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
