"""Fits and scores the built-in judge's weights. It uses the project's models, so Django is set up first."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "nexo_mail.settings")
django.setup()
