"""Configures the triage app: verdicts update on a rule change, a fuller copy or an LLM's removal."""

from django.apps import AppConfig


class TriageConfig(AppConfig):
    name = "apps.triage"

    def ready(self) -> None:
        from django.db.models.signals import post_delete, post_save

        from apps.mail.store import message_completed
        from apps.triage.models import SenderRule
        from apps.triage.trust.standing import forget_model
        from apps.triage.verdicts import forget_verdict, reapply_rules

        message_completed.connect(forget_verdict)
        post_delete.connect(forget_model, sender="harness.LanguageModel")
        post_save.connect(reapply_rules, sender=SenderRule)
        post_delete.connect(reapply_rules, sender=SenderRule)
