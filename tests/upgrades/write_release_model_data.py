"""Writes the backups of commit cc2c480 that hold a model's verdicts, for the upgrade tests.

It writes release-cc2c480-sqlite.zip, or with DATABASE_URL, release-cc2c480-postgresql.zip.
Run it as write_release_data.py says. A scripted model judges and narrates this mail.
"""

import os
import tempfile
from datetime import timedelta
from pathlib import Path

from django.core.management import call_command
from django.db import connection

from apps.briefing.marks import mark
from apps.mail.models import Message
from apps.triage.corrections import correct, fix_payment
from apps.triage.models import SenderRule
from tests.support.mail import ME, NOW, Inbox, days_ago, invitation
from tests.support.scripted_model import ScriptedModel, answer, verdict

WATER, SENT = "Brook Water <billing@water.example>", {"sender": ME, "to": "ana@firm.example"}
SERIES = invitation(":20260302T150000Z\nRRULE:FREQ=WEEKLY", uid="weekly", title="Weekly")
MOVED = invitation(
    ":20260317T180000Z\nRECURRENCE-ID:20260316T150000Z\nSEQUENCE:1", uid="weekly", title="Weekly"
)
CLAIMS = {
    "Lease": {"bucket": "action", "summary": "Sign the lease.", "deadline": "2026-03-20"},
    "Snoozed": {"bucket": "action"},
    "Bill": {"bucket": "action", "payment": {"amount": "80.00", "direction": "due"}},
    "Paid": {"payment": {"amount": "80.00", "direction": "paid"}},
    "Tacos": {"payment": {"amount": "150.00", "direction": "charged"}},
    "Dentist": {"meeting": {"start": "2026-03-18T14:00", "title": "Dentist"}},
}

inbox = Inbox(Path(tempfile.mkdtemp()) / "mail")
inbox.add("Lease", "Could you sign the lease by March 20?")
inbox.add("Snoozed", "Could you water the plants?")
inbox.add("Corrected", "The river is high today.")
inbox.add("Story", "The bridge has opened again.")
inbox.add("Bill", "Your bill of $80.00 is due.", sender=WATER, at=days_ago(4))
inbox.add("Paid", "We received your payment of $80.00.", sender=WATER)
inbox.add("Tacos", "You were charged $150.00.", sender="no-reply@tacos.example")
inbox.add("Dentist", "Your appointment is on March 18 at 2pm.", sender="desk@teeth.example")
inbox.add("Flight", "Your flight ZX 12 departs March 19 at 9:45 AM.", sender="no-reply@air.example")
inbox.add("Series", calendar=SERIES, at=days_ago(14))
inbox.add("Moved", calendar=MOVED, at=days_ago(2))
inbox.add("Slides", "I'll send you the slides.", message_id="p@t", at=days_ago(80), **SENT)
inbox.add("Re: Slides", "The talk went well.", replies_to="p@t", at=days_ago(78), **SENT)
SenderRule.objects.create(match="domain", pattern="tacos.example", effect="none", currency="MXN")


def judge(request):
    return answer(request, {"verdicts": [verdict(m, **CLAIMS.get(m["subject"], {})) for m in request.mail]})


def narrate(request):
    ids = {message["subject"]: message["id"] for message in request.mail}
    stories = [{"title": "The bridge", "text": "It is open.", "cites": [ids.get("Story")]}]
    headline = {"text": "Sign the lease.", "cites": [ids.get("Lease")]}
    return answer(request, {"headline": headline, "stories": stories, "people": [], "radar": []})


with ScriptedModel() as model:
    model.judge, model.narrate = judge, narrate
    os.environ.update(NEXO_MAIL_MODEL="openai/scripted", NEXO_MAIL_API_BASE=model.url)
    call_command("triage", inbox.path, "--me", ME, "--now", NOW.isoformat(), "--since", "2025-12-01")
    ids = dict(Message.objects.values_list("subject", "pk"))
    mark([ids["Snoozed"]], "received", "snoozed", NOW + timedelta(days=1))
    correct(ids["Corrected"], "noise")
    # The page gave every message of a line all of these, which made two payments of it.
    typed = {"merchant": "Waterworks", "amount": "80.00", "currency": "USD", "direction": "paid"}
    fix_payment([ids["Bill"], ids["Paid"]], typed)
    call_command("triage", "--now", NOW.isoformat())
call_command("backup", f"release-cc2c480-{connection.vendor}.zip")
