"""Configures the operations app, and has notifications sent when a briefing is published."""

from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "apps.operations"
    verbose_name = "Delivery"

    def ready(self) -> None:
        from apps.operations.notifications import on_published
        from apps.pipeline.publish import published

        published.connect(on_published)
