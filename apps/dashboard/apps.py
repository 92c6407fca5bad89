"""Configures the dashboard app, and connects the signals for the Editors group and failed sign-ins."""

from django.apps import AppConfig


class DashboardConfig(AppConfig):
    name = "apps.dashboard"

    def ready(self) -> None:
        from django.contrib.auth.models import User
        from django.contrib.auth.signals import user_login_failed
        from django.db.models.signals import m2m_changed

        from apps.core.commands import database_ready
        from apps.dashboard import roles, throttle

        database_ready.connect(roles.seed_editors)
        m2m_changed.connect(roles.admit_editor, sender=User.groups.through)
        user_login_failed.connect(throttle.count_failure)
