"""Configures the skills app, and has the shipped skills stored once the database is ready."""

from django.apps import AppConfig


class SkillsConfig(AppConfig):
    name = "apps.skills"

    def ready(self) -> None:
        from apps.core.commands import database_ready
        from apps.skills.shipped import seed_shipped_skills

        database_ready.connect(seed_shipped_skills)
