"""Runs `nexo-mail` as real processes, in a data folder of their own."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from tests.support import servers
from tests.support.waiting import free_port

PROGRAM = Path(sys.executable).with_name("nexo-mail")


def migrated_template(folder):
    with Installation(folder) as template:
        template.run("runs")
    return template


class Installation:
    def __init__(self, home, template=None):
        if template:
            shutil.copytree(template.home, home)  # saves migrating for every test
        self.home = home
        self.variables = {}
        self.started = []
        self.cleanup = ExitStack()
        if servers.IN_USE:
            like = template and template.variables["DATABASE_URL"]
            self.variables["DATABASE_URL"] = servers.POSTGRES.new_database(like)
            self.use_redis()

    def use_redis(self):
        self.variables["REDIS_URL"] = self.cleanup.enter_context(servers.Redis()).url

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self.started:
            process.kill()
            process.communicate()
        self.cleanup.close()

    @property
    def environment(self):
        return {**os.environ, "NEXO_MAIL_HOME": str(self.home), **self.variables}

    def run(self, *arguments, status=0):
        command = [PROGRAM, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=600)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--format", "json").stdout)

    def start(self, *arguments, **variables):
        process = subprocess.Popen(
            [PROGRAM, *map(str, arguments)],
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            # A shell starts its background jobs with Ctrl-C ignored, and we would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )
        self.started.append(process)
        return process

    def serve(self, *arguments):
        """The process, and the sign-in link that it printed."""
        process = self.start("serve", "--bind", f"127.0.0.1:{free_port()}", *arguments)
        link = process.stdout.readline().strip()
        assert link, process.stderr.read()
        return process, link

    def python(self, code):
        """For what a reader would do in the admin."""
        return self.run("shell", "--verbosity=0", "-c", code).stdout.strip()
