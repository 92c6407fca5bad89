from django.apps import AppConfig


class TriageConfig(AppConfig):
    name = "apps.triage"

    def ready(self) -> None:
        from django.db.models.signals import post_delete, post_save

        from apps.triage.models import SenderRule
        from apps.triage.verdicts import reapply_rules

        post_save.connect(reapply_rules, sender=SenderRule)
        post_delete.connect(reapply_rules, sender=SenderRule)
