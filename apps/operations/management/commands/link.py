"""Implements `nexo-mail link`, which prints a new sign-in link."""

from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.operations import webserver
from apps.operations.sign_in import sign_in_link


class Command(NexoCommand):
    help = "Print a new sign-in link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--bind", type=webserver.parse_bind, metavar="HOST:PORT", help="default: where it last served"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        self.say(sign_in_link((options["bind"] or webserver.last_bind()).url))
