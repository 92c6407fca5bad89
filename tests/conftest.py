"""Defines the fixtures that all tests share, such as the database, an inbox, Dovecot and a model."""

import io
import json
import os
import threading
from dataclasses import dataclass

import pytest
from django.core.management import execute_from_command_line
from hypothesis import settings

from apps.core.commands import database_ready
from apps.harness import loop
from apps.operations.sign_in import sign_in_link
from apps.runs import registry
from tests.support import servers
from tests.support.apple_mail import AppleMail
from tests.support.browser import chromium, watched_page
from tests.support.containers import built_images
from tests.support.dovecot import PASSWORD, running_dovecot
from tests.support.hey import Hey
from tests.support.installation import Installation, migrated_template
from tests.support.mail import ME, NOW, Inbox
from tests.support.scripted_model import ScriptedModel
from tests.support.stories import Story

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")

# A test that asks for one of these needs more than Python, or starts whole processes.
SLOW_FIXTURES = {"apple_mail", "dovecot", "images", "installation", "page"}
# These are about another program or about reading text, and not about the database or the broker.
ON_ONE_STACK = {
    f"test_{name}"
    for name in (
        "all_sources",
        "apple_mail",
        "browser",
        "grounding",
        "hey",
        "imap_faults",
        "kinds_of_mail",
        "ollama",
        "open_page",
        "providers",
        "providers_of_models",
        "release",
        "service",
    )
}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI. {report.longrepr[2]}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
    if servers.IN_USE:
        items[:] = [
            item
            for item in items
            if {"database", "installation"} & set(item.fixturenames) and item.path.stem not in ON_ONE_STACK
        ]


@pytest.fixture(scope="session")
def stack():
    if not servers.IN_USE:
        yield
        return
    with servers.POSTGRES.running(), servers.REDIS:
        yield


@pytest.fixture(scope="session")
def django_db_modify_db_settings(stack):
    """pytest-django asks for this before it makes the test database."""


@pytest.fixture(scope="session")
def images(tmp_path_factory):
    with built_images(tmp_path_factory.mktemp("containers")) as names:
        yield names


@pytest.fixture
def workflows():
    """Forgets what the test registers."""
    before = dict(registry.WORKFLOWS)
    yield
    for name in registry.WORKFLOWS.keys() - before:
        del registry.WORKFLOWS[name]


@pytest.fixture
def database(transactional_db):
    """Real commits, as runs use threads, and the rows that every command seeds."""
    database_ready.send(None)
    before = set(threading.enumerate())
    yield
    for thread in set(threading.enumerate()) - before:
        if thread.name.endswith("(perform)"):
            thread.join(10)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(database, capsys):
    """Runs a command in this process."""

    def run(*arguments):
        capsys.readouterr()
        try:
            execute_from_command_line(["nexo-mail", *map(str, arguments)])
            status = 0
        except SystemExit as ending:
            status = ending.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def reader(database, client):
    client.get(sign_in_link(""))
    return client


@pytest.fixture
def page():
    with chromium() as browser:
        yield (page := watched_page(browser))
        assert page.complaints == []


@pytest.fixture
def inbox(tmp_path):
    return Inbox(tmp_path / "inbox")


@pytest.fixture
def story(inbox):
    return Story(inbox)


@pytest.fixture
def triage(cli, inbox):
    """Triages the `inbox` fixture, or the given paths, at NOW. Returns the digest."""

    def run(*paths, now=NOW, status=0):
        outcome = cli(
            "triage", *(paths or [inbox.path]), "--me", ME, "--now", now.isoformat(), "--format", "json"
        )
        assert outcome.status == status, outcome.err
        return outcome.json

    return run


@pytest.fixture
def model(monkeypatch):
    """A scripted model, chosen by the variables. Until told otherwise it judges everything FYI."""
    loop.refused.clear()
    monkeypatch.setattr("apps.harness.caller.RETRY_WAITS", (0, 0))
    with ScriptedModel() as server:
        monkeypatch.setenv("NEXO_MAIL_MODEL", "openai/scripted")
        monkeypatch.setenv("NEXO_MAIL_API_BASE", server.url)
        yield server


@pytest.fixture(scope="session")
def dovecot():
    with running_dovecot() as server:
        yield server


@pytest.fixture
def add(cli, dovecot, monkeypatch):
    """Adds an IMAP source, typing its password."""

    def add_source(url, name="mail", *options, password=PASSWORD, trust=True):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{password}\n"))
        trusting = ["--ca-file", dovecot.ca_file] if trust else []
        outcome = cli("source", "add", url, "--name", name, *trusting, *options)
        assert outcome.status == 0, outcome.err

    return add_source


@pytest.fixture
def digest(cli):
    """Triages the added sources."""
    return lambda *options: cli("triage", "--format", "json", *options).json


@pytest.fixture
def hey(tmp_path, monkeypatch):
    account = Hey(tmp_path / "hey")
    monkeypatch.setenv("PATH", str(account.folder), prepend=os.pathsep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return account


@pytest.fixture
def apple_mail(tmp_path, monkeypatch):
    tree = AppleMail(tmp_path / "mac")
    monkeypatch.setenv("PATH", str(tree.bin), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(tree.home))
    yield tree
    assert tree.servers() == []


@pytest.fixture(scope="session")
def template_home(stack, tmp_path_factory):
    return migrated_template(tmp_path_factory.mktemp("template"))


@pytest.fixture
def installation(template_home, tmp_path):
    """A data folder for real `nexo-mail` processes."""
    with Installation(tmp_path / "home", template_home) as installed:
        yield installed
