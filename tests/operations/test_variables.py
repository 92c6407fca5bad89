"""Tests the messages for mistyped environment variables."""

import pytest

from apps.operations import variables


def test_the_public_address_is_read_as_a_browser_writes_it(monkeypatch):
    monkeypatch.setenv("NEXO_MAIL_URL", " HTTPS://Mail.Example:443/ ")
    assert variables.public_url() == "https://mail.example"


@pytest.mark.parametrize(
    ("read", "name", "value"),
    [
        (variables.public_url, "NEXO_MAIL_URL", "mail.example"),
        (variables.public_url, "NEXO_MAIL_URL", "https://mail.example/nexo"),
        (variables.trusted_proxies, "NEXO_MAIL_PROXY", "nginx"),
        (variables.lease_seconds, "NEXO_MAIL_LEASE_SECONDS", "soon"),
        (variables.database, "DATABASE_URL", "localhost/mail"),
        (variables.database, "DATABASE_URL", "postgres://localhost:port/mail"),
    ],
)
def test_a_mistyped_variable_is_named(monkeypatch, capsys, read, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SystemExit, match="2"):
        read()
    assert f"{name} is not usable" in capsys.readouterr().err
