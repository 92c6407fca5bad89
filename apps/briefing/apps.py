from django.apps import AppConfig


class BriefingConfig(AppConfig):
    name = "apps.briefing"

    def ready(self) -> None:
        from django.db.models.signals import pre_delete

        from apps.briefing.pruning import forget_quotations
        from apps.briefing.sections import seed_sections
        from apps.briefing.timetable import seed_timetable
        from apps.core.commands import database_ready

        database_ready.connect(seed_timetable)
        database_ready.connect(seed_sections)
        pre_delete.connect(forget_quotations, sender="mail.Source")
