"""Configures the runs app, and imports every app's `workflows` module at start."""

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class RunsConfig(AppConfig):
    name = "apps.runs"

    def ready(self) -> None:
        autodiscover_modules("workflows")
