"""Tests finding amounts, days and times in text."""

from datetime import date, time
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.text.amounts import find_amounts
from apps.text.dates import find_days
from apps.text.times import find_times

TUESDAY = date(2026, 3, 10)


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
