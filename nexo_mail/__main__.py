"""Runs the command line for `python -m nexo_mail`."""

from nexo_mail.cli import main

main()
