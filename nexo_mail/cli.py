"""Implements the `nexo-mail` program, which sets Django up and runs a management command."""

import gc
import logging
import os
import sys
from importlib.metadata import version
from io import TextIOWrapper
from typing import cast

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class

from nexo_mail import home


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "nexo_mail.settings"
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would load the pages into the worker and beat.
    gc.set_threshold(20_000)  # A briefing is many small objects, which the default sweeps over and over.
    os.umask(0o077)  # What we write holds mail.
    logging.raiseExceptions = False  # Otherwise a log on a full disk prints a traceback for each line.
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")  # Mail is not ASCII, whatever the locale.
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(version("nexo-mail"))
        return
    try:
        # This comes before the settings load, as they fix the data folder for the life of the process.
        if arguments[:1] == ["serve"] and "--demo" in arguments:
            home.switch_to_demo()
        django.setup()
    except OSError as error:
        sys.exit(
            f"The data folder {home.data_folder()} cannot be written ({error.strerror}); "
            "put that right, or set NEXO_MAIL_HOME to another folder."
        )
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(usage())
    elif arguments[0] not in (*get_commands(), "help"):
        print(f"There is no command {arguments[0]!r}.\n\n{usage()}", file=sys.stderr)
        sys.exit(2)
    else:
        execute_from_command_line(["nexo-mail", *arguments])


def usage() -> str:
    ours = {name: app for name, app in sorted(get_commands().items()) if app.startswith("apps.")}
    lines = [f"  {name:<8} {load_command_class(app, name).help}" for name, app in ours.items()]
    return "\n".join(["usage: nexo-mail COMMAND [--help]", "", *lines])
