from django.apps import AppConfig


class PipelineConfig(AppConfig):
    name = "apps.pipeline"

    def ready(self) -> None:
        from django.db.models.signals import pre_delete

        from apps.core.commands import database_ready
        from apps.core.timetable import seed_timetable
        from apps.pipeline.prune import forget_quotations

        database_ready.connect(seed_timetable)
        pre_delete.connect(forget_quotations, sender="mail.Source")
