"""Implements `nexo-mail beat`, which runs the Celery beat scheduler alone."""

from typing import Any

from celery import current_app

from apps.core.commands import NexoCommand
from apps.operations.supervisor import end_with_parent


class Command(NexoCommand):
    help = "Run the schedule alone."

    def handle(self, *args: Any, **options: Any) -> None:
        end_with_parent()
        current_app.Beat(quiet=True).run()  # Celery's command line would take 10 MB more.
