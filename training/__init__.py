"""Fits and scores the built-in classifier's weights.

Importing it sets Django up.
"""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "nexo_mail.settings")
django.setup()
