#!/usr/bin/env python
"""Runs Nexo Mail's commands from a checkout, as Django's usual manage.py."""

from nexo_mail.cli import main

if __name__ == "__main__":
    main()
