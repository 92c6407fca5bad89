"""Configures the people app, which keeps the reader's history with each correspondent."""

from django.apps import AppConfig


class PeopleConfig(AppConfig):
    name = "apps.people"

    def ready(self) -> None:
        from apps.mail.store import mail_forgotten, message_completed
        from apps.people.history_store import forget_contacts, forget_strangers

        message_completed.connect(forget_contacts)
        mail_forgotten.connect(forget_strangers)
