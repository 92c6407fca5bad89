"""Creates the Waitress web server, and parses and remembers its --bind address."""

from argparse import ArgumentTypeError
from contextlib import suppress
from typing import NamedTuple

from django.conf import settings
from django.core.management import CommandParser
from django.core.wsgi import get_wsgi_application
from waitress.server import BaseWSGIServer, MultiSocketServer, create_server

from apps.core.errors import Problem

DEFAULT_BIND = "127.0.0.1:8025"
LAST_BIND = "last-bind"  # This file is in the data folder.


class Bind(NamedTuple):
    host: str
    port: int

    @property
    def url(self) -> str:
        return f"http://{'127.0.0.1' if self.host in ('0.0.0.0', '[::]') else self.host}:{self.port}"


def parse_bind(text: str) -> Bind:
    host, _, port = text.strip().rpartition(":")
    if not host or not port.isdecimal() or not 0 < int(port) < 65536:
        raise ArgumentTypeError(f"{text!r} is not HOST:PORT, such as {DEFAULT_BIND}")
    return Bind(host, int(port))


def add_bind_argument(parser: CommandParser) -> None:
    parser.add_argument(
        "--bind", type=parse_bind, default=DEFAULT_BIND, metavar="HOST:PORT", help=f"default {DEFAULT_BIND}"
    )


def listen(bind: Bind) -> BaseWSGIServer | MultiSocketServer:
    settings.ALLOWED_HOSTS.append(bind.host)
    try:
        server = create_server(get_wsgi_application(), listen=f"{bind.host}:{bind.port}", ident="Nexo Mail")
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "no such host"
        raise Problem(
            f"Cannot listen on {bind.host}:{bind.port} ({cause}); choose another with --bind."
        ) from None
    with suppress(OSError):  # The pages are still worth serving from a full disk.
        (settings.DATA_FOLDER / LAST_BIND).write_text(f"{bind.host}:{bind.port}")
    return server


def last_bind() -> Bind:
    with suppress(OSError, ArgumentTypeError):
        return parse_bind((settings.DATA_FOLDER / LAST_BIND).read_text())
    return parse_bind(DEFAULT_BIND)
