"""Configures the core app, which holds the reader's preferences and shared helpers."""

from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "apps.core"
    verbose_name = "Reader"
