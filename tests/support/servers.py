"""Runs PostgreSQL and Redis on loopback. With TEST_STACK=servers, they replace the embedded defaults."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

from tests.support.waiting import free_port, is_listening, wait_for

IN_USE = os.environ.get("TEST_STACK") == "servers"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self):
        if not shutil.which("redis-server"):
            pytest.skip("Redis is not installed")
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, **QUIET)
        wait_for(lambda: is_listening(self.port))
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()

    def restart(self):
        """It forgets every message."""
        self.__exit__()
        self.__enter__()


class Postgres:
    def __init__(self):
        self.port = free_port()

    def url(self, database):
        return f"postgres://tests@127.0.0.1:{self.port}/{database}"

    @contextmanager
    def running(self):
        found = [
            *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True),
            shutil.which("initdb"),
        ]
        if not found[0]:
            pytest.skip("PostgreSQL is not installed")
        initdb = Path(found[0])
        user = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
        with tempfile.TemporaryDirectory() as folder:
            if user:
                shutil.chown(folder, "nobody")
            options = ["--auth=trust", "--username=tests", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"]
            subprocess.run([initdb, *options, folder], check=True, cwd=folder, **QUIET, **user)
            command = [initdb.with_name("postgres"), "-D", folder, "-k", folder, "-p", str(self.port), "-F"]
            with subprocess.Popen([*command, "-h", "127.0.0.1"], cwd=folder, **QUIET, **user) as server:
                try:
                    wait_for(self.answers)
                    yield self
                finally:
                    server.send_signal(signal.SIGQUIT)

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True

    def new_database(self, like=None):
        """Its address. `like` is the address of one to copy."""
        name, template = f"db_{uuid.uuid4().hex}", like.rpartition("/")[2] if like else "template1"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)


POSTGRES, REDIS = Postgres(), Redis()
