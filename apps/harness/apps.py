"""Configures the harness app, which runs agents on language models."""

from django.apps import AppConfig


class HarnessConfig(AppConfig):
    name = "apps.harness"
    verbose_name = "Models"
