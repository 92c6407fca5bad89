"""Tests the built-in classifier's bucket, deadline, meeting and payment for plain messages."""

from datetime import date

import pytest

from apps.core.models import Preferences
from apps.mail.connectors.base import Fetched, Listed
from apps.mail.reading.parse import parse
from apps.mail.store import as_message
from apps.triage.builtin.classifier import assess
from tests.support.mail import BULK, ME, NOW, ZONE, days_ago, invitation, mail

SHOP = "Shop <no-reply@shop.example>"
TUESDAY = date(2026, 3, 10)


def judged(*arguments, currency="USD", **parts):
    message = as_message(parse(mail(*arguments, **parts)), Fetched(Listed(""), b""), NOW)
    return assess(message, Preferences(addresses=ME, currency=currency), ZONE)


@pytest.mark.parametrize(
    ("text", "parts", "bucket"),
    [
        ("Could you review the draft?", {}, "action"),
        ("Kannst du mir den Vertrag schicken", {}, "action"),
        ("The draft went out. Let me know if you have any questions.", {}, "fyi"),
        ("Done.\n\n> Could you review the draft?", {"replies_to": "x@t"}, "fyi"),
        ("Could you review the draft?", {"to": "bo@firm.example", "headers": {"Cc": ME}}, "fyi"),
        ("Ready for spring? Please visit our shop.", {"headers": BULK}, "noise"),
        ("I am away. Please write to Bo.", {"headers": {"Auto-Submitted": "auto-replied"}}, "fyi"),
        ("Amount due: $40.00", {"sender": SHOP}, "action"),
        ("Amount due: $40.00. It will be paid automatically.", {"sender": SHOP}, "fyi"),
        ("Your receipt. Total $40.00", {"sender": SHOP}, "noise"),
    ],
)
def test_buckets(text, parts, bucket):
    assert judged("Subject", text, **parts).judgment.bucket == bucket


def test_a_demand_in_list_mail_is_an_action_with_its_deadline():
    verdict = judged("Membership", "Please confirm by Friday or your membership ends.", headers=BULK)
    assert (verdict.judgment.bucket, verdict.judgment.deadline) == ("action", date(2026, 3, 13))


def test_a_proposed_time_counts_from_the_day_it_was_sent():
    verdict = judged("Patch", "Have you looked at my patch? Could we talk Thursday at 9?", at=days_ago(2))
    assert (verdict.judgment.bucket, verdict.meeting.start) == ("action", "2026-03-12T09:00:00-05:00")


@pytest.mark.parametrize(("where", "offset"), [("Pacific time", "-07:00"), ("at 1200 Pacific Ave", "-05:00")])
def test_a_zone_counts_only_beside_a_time(where, offset):
    assert judged("Visit", f"Let us meet on March 16 at 3pm {where}.").meeting.start.endswith(offset)


def test_a_calendar_part_gives_the_meeting_and_a_broken_one_costs_nothing():
    meeting = judged(calendar=invitation(";TZID=India Standard Time:20260910T133000")).meeting
    assert (meeting.title, meeting.start, meeting.rsvp) == (
        "Planning",
        "2026-09-10T13:30:00+05:30",
        True,
    )
    assert judged(calendar=invitation(":not a date")).meeting is None


def test_the_total_is_the_payment_and_a_bare_dollar_is_the_readers():
    payment = judged(
        "Receipt", "Subtotal $10.00\nTax $1.60\nTotal $11.60", sender=SHOP, currency="MXN"
    ).payment
    assert [str(getattr(payment, name)) for name in ("amount", "currency", "direction", "evidence")] == [
        "11.60",
        "MXN",
        "charged",
        "Total $11.60",
    ]


def test_an_advertised_price_is_no_payment_and_an_unclear_direction_is_not_guessed():
    assert judged("Sale", "Boots for $89.00, 30% off.", headers=BULK).payment is None
    assert judged("Alert", "A transaction of $75.00 took place.", sender=SHOP).payment.direction is None
