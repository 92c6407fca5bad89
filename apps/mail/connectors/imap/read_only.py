"""Provides an IMAP client that cannot change a mailbox.

Opening a folder read-only is not enough: servers accept CREATE, APPEND and COPY after EXAMINE.
"""

import re
from collections.abc import Sequence
from types import MethodType
from typing import Any

from imapclient import IMAPClient

from apps.mail.connectors.base import CommandRefused
from apps.mail.connectors.imap.transport import WatchedIMAP4, WatchedIMAP4SSL

ALLOWED_COMMANDS = frozenset(
    {
        "AUTHENTICATE",
        "CAPABILITY",
        "EXAMINE",
        "LIST",
        "LOGIN",
        "LOGOUT",
        "STARTTLS",
        "UID FETCH",
        "UID SEARCH",
    }
)
# BODY[] and RFC822 are absent: they mark a message as read.
ALLOWED_FETCH_ITEM = re.compile(
    r"FLAGS|INTERNALDATE|RFC822\.SIZE|BODYSTRUCTURE|X-GM-(MSGID|THRID|LABELS)"
    r"|BODY\.PEEK\[([\d.]*(HEADER|TEXT|MIME)?|HEADER\.FIELDS \([A-Z -]+\))\](<0\.\d+>)?"
)


def check(words: Sequence[str | bytes | None]) -> None:
    texts = [word.decode("latin-1") if isinstance(word, bytes) else word for word in words if word]
    length = 2 if texts[0].upper() == "UID" else 1
    command = " ".join(texts[:length]).upper()
    if command not in ALLOWED_COMMANDS:
        raise CommandRefused(f"{command} is not a read command")
    if any("\r" in text or "\n" in text for text in texts):
        raise CommandRefused(f"A line break in {command} would start another command")
    if command == "UID FETCH":
        items = re.split(r" (?![^\[]*\])", " ".join(texts[3:]).strip("()"))
        if not re.fullmatch(r"[\d,]+", texts[2]) or not all(map(ALLOWED_FETCH_ITEM.fullmatch, items)):
            raise CommandRefused("This FETCH could mark mail as read")


class ReadOnlyClient(IMAPClient):
    """Refuses every IMAP command that is not on the list of reads.

    imapclient sends commands in two places, imaplib's `_command` and its own `_raw_command`.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._imap.debug = 0  # It would log mail text, and slows fetches threefold.
        self.normalise_times = False  # Otherwise times are made naive with today's offset.

    def _create_IMAP4(self) -> Any:
        seconds = self._timeout.connect
        imap: Any = (
            WatchedIMAP4SSL(self.host, self.port, ssl_context=self.ssl_context, timeout=seconds)
            if self.ssl
            else WatchedIMAP4(self.host, self.port, seconds)
        )
        send = imap._command

        def checked(imap: Any, *words: Any) -> Any:
            try:
                check(words)
            except CommandRefused:
                imap.literal = None  # Otherwise a refused APPEND's message would follow the next command.
                raise
            return send(*words)

        imap._command = MethodType(checked, imap)  # This type is how imaplib tells a SASL callback.
        return imap

    def _raw_command(self, command: bytes, args: Any, uid: bool = True) -> Any:
        check([b"UID" if uid else None, command, *(args if isinstance(args, list | tuple) else [args])])
        return super()._raw_command(command, args, uid)
