"""Tests that a long first sync shows the newest mail before it has read the rest."""

from apps.briefing.live import live_briefing
from apps.mail.models import Message
from apps.pipeline import early_verdicts
from apps.triage.models import Judgment
from apps.triage.sorting import PROVISIONAL
from tests.support.mail import ME, recent

ASKS = "Could you send me the signed contract by Friday?"


def test_the_newest_mail_is_on_the_page_first_and_ends_as_it_would_have(
    dovecot, add, digest, cli, monkeypatch
):
    account = dovecot.account(*(recent(f"Old {number}", hours=100 - number) for number in range(20)))
    account.deliver(
        recent("Lease", ASKS, hours=3, sender="bo@firm.example", message_id="lease@firm.example"),
        recent("Contract", ASKS),
    )
    answer = {"sender": ME, "to": "bo@firm.example", "headers": {"In-Reply-To": "<lease@firm.example>"}}
    account.deliver(recent("Re: Lease", "Here it is.", hours=1, **answer), folder="Gesendet")
    add(account.url)
    monkeypatch.setattr("apps.mail.sync.BATCH_MESSAGES", 4)
    monkeypatch.setattr(early_verdicts, "MESSAGES", 4)
    seen, fill = [], early_verdicts.EarlyVerdicts.fill

    def fill_and_look(screen):
        fill(screen)
        seen.append(([card.title for card in live_briefing().action], Message.objects.count()))

    monkeypatch.setattr(early_verdicts.EarlyVerdicts, "fill", fill_and_look)
    early = digest("--me", ME)
    ((cards, stored),) = seen
    assert cards == ["Contract"]
    assert stored < 10
    assert not Judgment.objects.filter(version=PROVISIONAL).exists()
    assert "again" not in cli("logs", 1).out

    monkeypatch.setattr(early_verdicts, "MESSAGES", 1000)
    assert cli("source", "remove", "mail").status == 0
    add(account.url)
    plain = digest("--me", ME)
    assert len(seen) == 1
    fields = ("subject", "bucket", "importance", "reason", "closed")
    early, plain = ([[m[name] for name in fields] for m in each["messages"]] for each in (early, plain))
    assert (len(early), early) == (22, plain)
