"""Configures the briefing app, and seeds its sections once the database is ready."""

from django.apps import AppConfig


class BriefingConfig(AppConfig):
    name = "apps.briefing"

    def ready(self) -> None:
        from apps.briefing.sections import seed_sections
        from apps.core.commands import database_ready

        database_ready.connect(seed_sections)
