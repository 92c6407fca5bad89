"""Implements `nexo-mail check`, which tries each source, the model, the broker and the sandbox."""

import sys
from typing import Any

from apps.core.commands import NexoCommand
from apps.operations.health import findings


class Command(NexoCommand):
    help = "Try each source, the model, the broker and the sandbox."

    def handle(self, *args: Any, **options: Any) -> None:
        self.check()  # This runs Django's system checks, whose command this one replaces.
        all_ready = True
        for finding in findings():
            self.say(f"{'ready' if finding.ready else 'NOT READY':<10} {finding.part}: {finding.detail}")
            all_ready &= finding.ready
        if not all_ready:
            sys.exit(1)
