"""Tests that the embedded broker never delivers a half-written message."""

import subprocess
import sys
import time
from contextlib import suppress
from queue import Empty

import pytest
from kombu import Connection

pytestmark = pytest.mark.slow

PRODUCER = """
import sys
from kombu import Connection
options = dict(data_folder_in=sys.argv[1], data_folder_out=sys.argv[1], control_folder=sys.argv[2])
with Connection(transport="nexo_mail.broker:Transport", transport_options=options) as connection:
    channel = connection.channel()
    for number in range(700):
        channel._put("jobs", {"id": f"{sys.argv[3]}-{number}", "padding": "x" * 20_000})
"""


def test_a_reader_never_meets_a_half_written_message(tmp_path):
    queue, control = tmp_path / "queue", tmp_path / "control"
    queue.mkdir()
    options = {"data_folder_in": str(queue), "data_folder_out": str(queue), "control_folder": str(control)}
    producers = [subprocess.Popen([sys.executable, "-c", PRODUCER, queue, control, name]) for name in "abc"]
    received, deadline = set(), time.monotonic() + 60
    with Connection(transport="nexo_mail.broker:Transport", transport_options=options) as connection:
        channel = connection.channel()
        while len(received) < 2100 and time.monotonic() < deadline:
            with suppress(Empty):
                received.add(channel._get("jobs")["id"])
    assert [producer.wait() for producer in producers] == [0, 0, 0]
    assert len(received) == 2100
