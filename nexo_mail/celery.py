"""Creates the Celery app from the Django settings."""

from celery import Celery
from django.apps import AppConfig

app = Celery("nexo_mail")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


class CeleryConfig(AppConfig):
    name = "nexo_mail"

    def ready(self) -> None:
        app.set_default()  # This sets it for every thread, not only the one that imported this module.
