"""Configures the assistant app, which answers questions about stored mail and drafts replies."""

from importlib import import_module

from django.apps import AppConfig


class AssistantConfig(AppConfig):
    name = "apps.assistant"

    def ready(self) -> None:
        # A worker knows a workflow only once its module is imported.
        import_module("apps.assistant.drafting")
