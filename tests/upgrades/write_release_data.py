"""Writes release-cc2c480.zip, the backup from that commit which test_release.py upgrades.

Run it with `nexo-mail shell < FILE` in a checkout of that commit.
It needs an empty NEXO_MAIL_HOME, and NEXO_MAIL_TIME_ZONE=America/Chicago.
"""

from datetime import timedelta
from pathlib import Path

from django.core.management import call_command

from apps.briefing.marks import mark
from apps.mail.models import Message
from apps.triage.corrections import correct, fix_payment
from apps.triage.models import SenderRule, Verdict
from tests.support.mail import ME, NOW, Inbox, days_ago

SHOP = "Shop <no-reply@shop.example>"
APPEAL = (
    "Dear friend,\n\nThe shelter's vet bill is due this week. Please send $35 today: your payment of $35 "
    "keeps a dog warm. Will you chip in?\n\nDonate now. Unsubscribe"
)
CHARITY = "Paws <giving@paws.example>"

inbox = Inbox(Path("/tmp/release-mail"))
inbox.add("Old appeal", APPEAL, at=days_ago(70), sender=CHARITY)
inbox.add("Old request", "Could you send me the floor plan?", at=days_ago(70))
inbox.add("Old receipt", "You were charged $14.00.", sender=SHOP, at=days_ago(70))
inbox.add("Deal", "We paid $4.2MM for the site, and the payment was sent on Monday.")
inbox.add("Snoozed appeal", APPEAL, sender=CHARITY)
inbox.add("Done request", "Could you sign the lease?")
inbox.add("Corrected", "Could you water the plants?")
inbox.add("Fixed receipt", "You were charged $20.00.", sender=SHOP)
inbox.add("Excluded receipt", "You were charged $31.00.", sender=SHOP)
inbox.add("Muted", "Could you look at our catalogue?", sender="sales@loud.example")
inbox.add("By a model", "The river is high today.")
inbox.add("My question", "Could you send me the keys?", sender=ME, to="bo@firm.example")
call_command("triage", inbox.path, "--me", ME, "--now", NOW.isoformat(), "--since", "2025-12-20")

ids = dict(Message.objects.values_list("subject", "pk"))
mark([ids["Snoozed appeal"]], "received", "snoozed", NOW + timedelta(days=1))
mark([ids["Done request"]], "received", "done")
correct(ids["Corrected"], "noise")
fix_payment([ids["Fixed receipt"]], {"amount": "22.00"})
fix_payment([ids["Excluded receipt"]], None)
SenderRule.objects.create(match="domain", pattern="loud.example", effect="mute")
Verdict.objects.filter(pk=ids["By a model"]).update(
    model="openai/some", decided_by="model", judged_bucket="action", bucket="action", summary="Move the boat."
)
call_command("backup", "release-cc2c480.zip")
