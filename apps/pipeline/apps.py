"""Configures the pipeline app, and seeds the triage schedule once the database is ready."""

from django.apps import AppConfig


class PipelineConfig(AppConfig):
    name = "apps.pipeline"

    def ready(self) -> None:
        from apps.core.commands import database_ready
        from apps.core.triage_schedule import seed_schedule

        database_ready.connect(seed_schedule)
