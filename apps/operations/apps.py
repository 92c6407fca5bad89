from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "apps.operations"
    verbose_name = "Delivery"

    def ready(self) -> None:
        from apps.operations.notifications import on_published
        from apps.pipeline.publish import published

        published.connect(on_published)
