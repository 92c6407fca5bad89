"""Tests that reconciling after any changes gives the rows that one rebuild gives."""

import os
import random
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from apps.followups import reconcile as reconciling
from apps.followups.marks import mark
from apps.followups.models import OpenItem, Reconciliation
from apps.joins.models import JoinKey
from apps.joins.rows import columns_of
from apps.mail.models import Change, Message, Source
from apps.mail.sources import remove
from apps.money import fixes
from apps.money.models import Subscription, Transaction
from apps.schedule.models import Delivery, Event
from apps.triage.corrections import correct
from apps.triage.models import Judgment, SenderRule
from tests.support.mail import ME, NOW, Inbox, days_ago
from tests.support.stories import ANA, BO, TEAM, rsvp

pytestmark = pytest.mark.slow

JOINED = (Subscription, Transaction, Event, Delivery, OpenItem)
BY_THE_CLOCK = ("shown_at", "closed_at")
WATER, BANK = "Brook Water <billing@water.example>", "Alder Bank <alerts@alderbank.example>"
CARRIER, ROBOT = "DPD <no-reply@carrier.example>", "Builds <no-reply@builds.example>"
HISTORIES = int(os.environ.get("TEST_HISTORIES", 6))


def random_message(chance):
    """Returns a subject, a text and the other parts. It draws on few values, so that messages meet."""
    amount, number = chance.choice(["40.00", "80.00", "120.00"]), chance.choice(["7731", "7732"])
    day, thing = chance.choice([3, 16, 17]), chance.choice(["budget report", "floor plan"])
    person, tracking = chance.choice([ANA, BO]), f"Tracking number: 90000{number}"
    calendar = rsvp(
        f"202603{day:02}T150000Z",
        uid=number,
        sequence=chance.randrange(3),
        method=chance.choice(["REQUEST", "REQUEST", "CANCEL"]),
    )
    kinds = [
        (WATER, f"Invoice {number}", f"Invoice number: {number}. Amount due: ${amount}. Pay by March {day}."),
        (WATER, "Reminder", f"Amount due: ${amount}. Please pay it."),
        (WATER, "Payment received", f"We received your payment of $40.00 for invoice {number}."),
        (WATER, "Receipt", f"Your monthly subscription. Total ${amount}"),
        (WATER, "Receipt", "Thank you for your order. Total: €36.00"),
        (
            WATER,
            "Invoices",
            "Please pay.\nInvoice 7731: $80.00, due March 20\nInvoice 7732: $40.00, due May 3",
        ),
        (BANK, "Alert", f"You paid ${amount} to BROOK WATER."),
        (person, thing, f"Could one of you send me the {thing} by March {day}?"),
        (person, thing, f"Could you send me the {thing}?"),
        (person, "Never mind", f"Never mind the {thing}."),
        (person, "News", "I've just sent it."),
        (person, thing, f"The deadline is extended to March {day + 10}."),
        (person, "Kickoff meeting", f"Can you come to our kickoff meeting on March {day} at 10:00?"),
        (person, "New time", f"Our kickoff meeting has moved to March {day} at 15:00."),
        (person, f"[PATCH v{chance.randrange(1, 4)}] clock: fix it", "Could you review this patch?"),
        (ANA, "Invitation", ""),
        (CARRIER, "Your parcel", f"Your parcel is ready for collection.\n{tracking}"),
        (CARRIER, "Your parcel", f"Your parcel was delivered.\n{chance.choice([tracking, ''])}"),
        (ROBOT, f"Claim {number} awaits approval", "Action required: this is waiting for your approval."),
        (ME, thing, f"I'll send you the {thing} by Friday."),
        (ME, thing, f"Here is the {thing}."),
        (ME, "Keys", "Could you send me the keys?"),
    ]
    sender, subject, text = chance.choice(kinds)
    to = "ana@firm.example" if sender == ME else chance.choice([ME, TEAM]) if sender == person else ME
    return subject, text, {"sender": sender, "to": to, **({} if text else {"calendar": calendar})}


def random_mail(chance, count):
    mail, by_people = [], []
    for number in range(count):
        subject, text, parts = random_message(chance)
        parts |= {"message_id": f"r{number}@t", "at": days_ago(20) + timedelta(hours=7 * number)}
        if parts["sender"] in (ANA, BO, ME):
            if by_people and chance.random() < 0.5:
                parts["replies_to"] = chance.choice(by_people)
            by_people.append(parts["message_id"])
        mail.append((subject, text, parts))
    return mail


def act(chance):
    """Does one thing that a reader can."""
    message = chance.choice(Message.objects.order_by("message_id"))
    stored = chance.choice([None, *Transaction.objects.order_by("first_message__message_id", "position")])
    match chance.randrange(6):
        case 0 if not message.outgoing:
            correct(message.pk, chance.choice(["action", "fyi", "noise", None]))
        case 1:
            loop = chance.choice(["waiting", "promised"]) if message.outgoing else "received"
            state = chance.choice(["done", "open", "snoozed", None])
            mark([message.pk], loop, state, NOW + timedelta(days=3) if state == "snoozed" else None)
        case 2 if stored:
            changes = [
                {"merchant": "Mine"},
                {"amount": stored.amount * 2},
                {"direction": "paid"},
                {"direction": "due"},
            ]
            fixes.fix_transaction(stored, chance.choice(changes))
        case 3 if stored:
            chance.choice([fixes.exclude_transaction, fixes.include_transaction, fixes.restore_transaction])(
                stored
            )
        case 4:
            if not SenderRule.objects.all().delete()[0]:
                effect = chance.choice(["mute", "action"])
                SenderRule.objects.create(
                    match="domain", pattern="water.example", effect=effect, currency="CAD"
                )
        case 5:
            Judgment.objects.filter(message__received_at__gt=message.received_at).update(version="another")


def rows():
    """Returns every joined row with its members, without the ids that the database gave them."""

    def values(row, without):
        return sorted(
            (name, repr(getattr(row, name))) for name in columns_of(type(row)) if name not in without
        )

    return {
        model.__name__: sorted(
            (
                values(row, BY_THE_CLOCK),
                sorted(values(m, [model.members.field.attname]) for m in row.members.all()),
            )
            for row in model.objects.prefetch_related("members")
        )
        for model in JOINED
    }


@transaction.atomic
def rebuilt_rows():
    """The stored rows then return, so that any fault in them can build up."""
    for model in (*JOINED, JoinKey, Reconciliation):
        model.objects.all().delete()
    reconciling.reconcile_at_startup()
    rebuilt = rows()
    transaction.set_rollback(True)
    return rebuilt


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_mail_corrections_and_fixes_in_any_order_give_the_rows_of_one_rebuild(
    triage, tmp_path, monkeypatch, seed
):
    chance = random.Random(seed)
    monkeypatch.setattr(reconciling, "BATCH", chance.choice([7, 500]))
    inboxes = [Inbox(tmp_path / name) for name in ("home", "work")]
    for inbox in inboxes:
        inbox.add()
    mail = random_mail(chance, 64)
    chance.shuffle(mail)
    while mail:
        for subject, text, parts in mail[: (count := chance.randrange(4, 20))]:
            chance.choice(inboxes).add(subject, text, **parts)
        del mail[:count]
        triage(*(inbox.path for inbox in inboxes), now=NOW - timedelta(days=chance.choice([0, 0, 8])))
        assert rows() == rebuilt_rows()
        for _ in range(chance.randrange(12)):
            act(chance)
            if chance.random() < 0.7:
                reconciling.reconcile()
        reconciling.reconcile()
        assert rows() == rebuilt_rows()
    assert Transaction.objects.exists()
    assert OpenItem.objects.exists()
    remove(Source.objects.get(name="home"))
    assert rows() == rebuilt_rows()


def test_a_new_message_loads_only_the_mail_that_it_reaches(triage, story, monkeypatch):
    for number in range(40):
        story.add(
            9, "Receipt", f"You were charged ${number + 10}.17.", sender=f"no-reply@shop{number}.example"
        )
        story.add(9, f"Question {number}", "Could you call me?", sender=f"p{number}@home.example")
    story.add(5, "Invoice 7731", "Invoice number: 7731. Amount due: $80.00.", sender=WATER)
    triage()
    before, loaded, load = dict(OpenItem.objects.values_list("lead", "pk")), set(), Message.from_db.__func__

    def note_loading(*arguments):
        loaded.add((message := load(*arguments)).subject)
        return message

    story.add(1, "Paid", "We received your payment of $80.00.", sender=WATER)
    with monkeypatch.context() as held_back:
        held_back.setattr(reconciling, "Change", SimpleNamespace(objects=Change.objects.none()))
        triage()
    monkeypatch.setattr(Message, "from_db", classmethod(note_loading))
    reconciling.reconcile()
    assert loaded == {"Invoice 7731", "Paid"}
    assert dict(OpenItem.objects.values_list("lead", "pk")) == before
    with CaptureQueriesContext(connection) as queries:
        reconciling.reconcile()
    assert len(queries) == 1
