"""Extends imaplib's connections, so that the watchdog sees their progress and can hang them up."""

import imaplib
import socket
from contextlib import suppress
from typing import Any

from apps.mail.connectors import watchdog

STEP_BYTES = 65_536


class WatchedIMAP4(imaplib.IMAP4):
    def open(self, *args: Any, **kwargs: Any) -> None:
        watchdog.on_alarm(self.hang_up)
        super().open(*args, **kwargs)

    def hang_up(self) -> None:
        with suppress(AttributeError, OSError):  # It is not open yet, or is closed already.
            # This is the plain socket's method: TLS's own would pull its state from under the reader thread.
            socket.socket.shutdown(self.sock, socket.SHUT_RDWR)

    def read(self, size: int) -> bytes:
        """Reads in steps, and reports each whole step to the watchdog.

        A large message on a slow line is progress, and a trickle of bytes is not.
        """
        steps = []
        while size > STEP_BYTES and len(step := super().read(STEP_BYTES)) == STEP_BYTES:
            steps.append(step)
            size -= STEP_BYTES
            watchdog.note_progress()
        return b"".join([*steps, super().read(size)])


class WatchedIMAP4SSL(WatchedIMAP4, imaplib.IMAP4_SSL):
    pass
