"""Configures the mail app, which fetches, parses and stores mail."""

from django.apps import AppConfig


class MailConfig(AppConfig):
    name = "apps.mail"
