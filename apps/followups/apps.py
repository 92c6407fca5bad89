"""Configures the followups app, and reconciles at start, after mail is deleted and when a rule changes."""

from django.apps import AppConfig


class FollowupsConfig(AppConfig):
    name = "apps.followups"

    def ready(self) -> None:
        from django.db.models.signals import post_delete, post_save

        from apps.core.commands import database_ready
        from apps.followups.reconcile import reconcile_at_startup, reconcile_on_commit
        from apps.mail.store import mail_forgotten

        database_ready.connect(reconcile_at_startup)
        mail_forgotten.connect(reconcile_on_commit)
        post_save.connect(reconcile_on_commit, sender="triage.SenderRule")
        post_delete.connect(reconcile_on_commit, sender="triage.SenderRule")
