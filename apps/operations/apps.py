from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "apps.operations"
    verbose_name = "Delivery"

    def ready(self) -> None:
        from apps.briefing.publishing import published
        from apps.operations.notifications import on_published

        published.connect(on_published)
