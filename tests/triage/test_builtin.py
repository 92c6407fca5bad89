from datetime import date, time
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core.models import Preferences
from apps.mail.connectors.base import Fetched, Listed
from apps.mail.reading.parse import parse
from apps.mail.store import as_message
from apps.text.amounts import find_amounts
from apps.text.dates import find_days
from apps.text.times import find_times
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


@pytest.mark.parametrize(
    ("text", "value", "currency"),
    [
        ("R$ 1.500,00", "1500.00", "BRL"),
        ("3,40 EUR", "3.40", "EUR"),
        ("2'805.53 Fr.", "2805.53", "CHF"),
        ("Rs. 1,00,000.00", "100000.00", "INR"),
        ("1 299,50 €", "1299.50", "EUR"),
        ("$1,200.", "1200", "USD"),
        ("$40 CAD", "40", "CAD"),
        ("¥3,000", "3000", "JPY"),
    ],
)
def test_amounts_in_common_formats(text, value, currency):
    (amount,) = find_amounts(f"Order 12 of 2026: {text} thanks")
    assert (amount.value, amount.currency(text, "EUR")) == (Decimal(value), currency)


@given(st.decimals(min_value="0.01", max_value="9999999.99", places=2), st.booleans())
def test_any_amount_is_read_back_in_either_convention(value, european):
    written = f"{value:,}".translate(str.maketrans(",.", ".,") if european else {})
    assert [amount.value for amount in find_amounts(f"Total: {written} EUR.")] == [value]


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


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("tomorrow", "2026-03-11"),
        ("on Tuesday", "2026-03-17"),
        ("Friday, March 20th", "2026-03-20"),
        ("el 3 de abril", "2026-04-03"),
        ("am 02.04.2026", "2026-04-02"),
        ("le 1er mai", "2026-05-01"),
        ("by 3/25", "2026-03-25"),
        ("on the 2nd", "2026-04-02"),
        ("December 30", "2025-12-30"),
        ("within 14 days", "2026-03-24"),
    ],
)
def test_days(text, day):
    assert find_days(text, TUESDAY)[0].isoformat() == day


def test_what_is_no_day_or_time():
    assert find_days("Guten Morgen, February 31, por la mañana", TUESDAY) == []
    assert find_times("Version 2.10 costs $4.30, at 15% off") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("at 6", time(18)),
        ("9:30 a.m.", time(9, 30)),
        ("12am", time(0)),
        ("14h30", time(14, 30)),
        ("7 Uhr", time(7)),
    ],
)
def test_times(text, expected):
    assert find_times(text)[0] == expected
