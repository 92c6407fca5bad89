"""Tests the demo and its sample mail."""

from datetime import timedelta

from django.utils import timezone

from apps.mail.models import Message
from apps.operations.demo.mailbox import install_sample_mailbox


def test_the_sample_mail_keeps_its_verdicts_for_a_day_and_is_then_dated_afresh(cli, monkeypatch):
    install_sample_mailbox()
    first = cli("triage", "--format", "json").json
    install_sample_mailbox()
    assert Message.objects.exists()

    later = timezone.now() + timedelta(days=45)
    with monkeypatch.context() as patched:
        patched.setattr(timezone, "now", lambda: later)
        install_sample_mailbox()
    second = cli("triage", "--now", later.isoformat(), "--format", "json").json
    assert second["counts"] == first["counts"]
    assert second["counts"]["total"] == 43
    assert len(second["schedule"]) == len(first["schedule"]) == 4
    assert [each["subject"] for each in second["closed"]] == ["Your ladder"]
    [serif, _] = [issue for issue in second["newsletters"] if "Serif" in issue["sender"]]
    assert [item["link"] for item in serif["items"]] == [
        "https://serifletter.example/optical",
        "https://serifletter.example/porto",
    ]
