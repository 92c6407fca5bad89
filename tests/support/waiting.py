"""Waits for a condition, and finds and probes loopback ports."""

import itertools
import os
import socket
import time
from contextlib import suppress

ports = itertools.count(12_000 + os.getpid() % 97 * 200)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still false after {seconds} s: {condition}"
        time.sleep(0.05)
    return value


def free_port():
    """Below the ports that the system hands to clients, which could take it before the server does."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", next(ports))) as listener:
            return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
