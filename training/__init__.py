"""Sets Django up for the package that trains the built-in classifier."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "nexo_mail.settings")
django.setup()
