"""Implements `nexo-mail serve`, which runs the web server, the Celery worker and beat together."""

import signal
import threading
from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand
from apps.operations import supervisor, webserver
from apps.operations.demo.mailbox import install_sample_mailbox
from apps.operations.sign_in import sign_in_link
from apps.pipeline.starting import start_in_background


class Command(NexoCommand):
    help = "Run the web pages, the worker and the schedule together."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--demo", action="store_true", help="triage sample mail, in a data folder of its own"
        )
        webserver.add_bind_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(ending, signal.default_int_handler)
        server = webserver.listen(options["bind"])
        if options["demo"]:
            install_sample_mailbox()
            start_in_background("demo")
        try:
            with supervisor.children("worker", "beat") as children:
                threading.Thread(target=server.run, daemon=True).start()
                self.warn("Nexo Mail is running; Ctrl-C stops it. Sign in within the hour at:")
                self.say(sign_in_link(options["bind"].url))
                supervisor.watch(children, self.warn)
        except KeyboardInterrupt:
            self.warn("Stopped.")
