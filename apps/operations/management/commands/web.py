"""Implements `nexo-mail web`, which runs the web server alone."""

from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.operations import webserver
from apps.operations.sign_in import sign_in_link


class Command(NexoCommand):
    help = "Run the web pages alone."

    def add_arguments(self, parser: CommandParser) -> None:
        webserver.add_bind_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        server = webserver.listen(options["bind"])
        self.say(sign_in_link(options["bind"].url))
        server.run()
