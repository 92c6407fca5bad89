"""Tests one triage over every kind of source, with any one of them broken."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.dovecot import PASSWORD
from tests.support.hey import entry
from tests.support.mail import open_actions, recent
from tests.support.microsoft import SignInService

pytestmark = pytest.mark.slow


def test_one_briefing_from_every_kind_and_with_any_one_broken_the_rest(
    dovecot, hey, apple_mail, cli, digest, monkeypatch
):
    request = "Could you sign it?"
    everywhere = recent("Everywhere", request)
    by_password = dovecot.account(recent("By password", request), everywhere)
    by_token = dovecot.account(recent("By token", request), everywhere)
    for subject in ("HEY", "Everywhere"):
        hey.add(subject, entry(request, at=timezone.now() - timedelta(hours=2)))
    for raw in (recent("Apple Mail", request), everywhere):
        apple_mail.add(raw)
    apple_mail.index()
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    with SignInService(by_token) as microsoft:
        microsoft.lifetime = 1
        sources = {
            "By password": [by_password.url, "--password-env", "MAIL_PASSWORD", "--ca-file", dovecot.ca_file],
            "By token": [by_token.url, *microsoft.options],
            "HEY": ["hey"],
            "Apple Mail": ["apple-mail", "--account", "Home"],
        }

        def first_briefing(broken=None):
            for name, target in sources.items():
                cli("source", "remove", name)
                assert cli("source", "add", *target, "--name", name).status == 0
            monkeypatch.setenv("MAIL_PASSWORD", "wrong" if broken == "By password" else PASSWORD)
            microsoft.refresh_token += "revoked" * (broken == "By token")
            hey.save(login={"authenticated": broken != "HEY"})
            if broken == "Apple Mail":
                (apple_mail.bin / "accounts.json").write_text("null")
            return digest()

        for broken in (None, *sources):
            briefing = first_briefing(broken)
            working = [name for name in sources if name != broken]
            assert [source["name"] for source in briefing["sources"] if source["status"] == "done"] == working
            assert open_actions(briefing) == sorted([*working, "Everywhere"])
            assert [m["sources"] for m in briefing["messages"] if m["subject"] == "Everywhere"] == [working]
            assert (f"{broken} could not be read in full" in briefing["headline"]) == bool(broken)
