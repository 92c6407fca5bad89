"""Starts real Celery workers quickly, by forking one process that has already imported litellm."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

from django.db import connection

from tests.support import servers

PARENT = """
import os, sys, django
os.environ["DJANGO_SETTINGS_MODULE"] = "nexo_mail.settings"
django.setup()
from apps.harness.llm import load_litellm
from django.core.management import call_command
load_litellm()
import litellm.llms.openai.openai, openai.resources.chat
while sys.stdin.readline():
    if not (pid := os.fork()):
        os.dup2(2, 1)
        call_command("worker")
        os._exit(0)
    print(pid, flush=True)
    print(os.waitpid(pid, 0)[1], flush=True)
"""


class ForkServer:
    def __init__(self, parent):
        self.parent, self.pid = parent, None

    def start_worker(self):
        print(file=self.parent.stdin, flush=True)
        self.pid = int(self.parent.stdout.readline())

    def kill_worker(self):
        os.kill(self.pid, signal.SIGKILL)
        self.pid = None
        assert int(self.parent.stdout.readline()) == signal.SIGKILL


@contextmanager
def worker_forkserver(**variables):
    """Its workers use the test's own database."""
    name = connection.settings_dict["NAME"]
    variables["DATABASE_URL"] = servers.POSTGRES.url(name) if servers.IN_USE else f"sqlite:///{name}"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PARENT], env=os.environ | variables, **pipes) as parent:
        workers = ForkServer(parent)
        try:
            yield workers
        finally:
            if workers.pid:
                workers.kill_worker()
