"""Tests the Money page's corrections, CSV export and fetching of a whole month."""

import csv
import io

import pytest
from selectolax.lexbor import LexborHTMLParser

from apps.briefing.outline import day
from apps.mail.models import Message
from apps.runs import inline
from apps.runs.models import Run
from tests.support.mail import ZONE, ago

pytestmark = pytest.mark.slow

SHOP = "Shop <billing@shop.example>"


def test_a_payment_is_fixed_excluded_and_exported_as_text(look, reader, inbox):
    inbox.add(
        "Receipt", "You were charged $9.00.", sender='"=cmd|calc; @x" <no-reply@shop.example>', at=ago()
    )
    assert look(".months strong", "/money/")[-1] == "9.00"
    assert "synced only in part" in look(".notice", "/money/")[0]
    (_, row) = csv.reader(io.StringIO(reader.get("/money/payments.csv").text))
    assert (row[1][0], ";" in row[1], row[2:4]) == ("'", False, ["9.00", "USD"])
    page = f"/messages/{Message.objects.get().pk}/payment/"
    fixed = {
        "merchant": "Shop",
        "amount": "1.200,50",
        "currency": "eur",
        "direction": "paid",
        "kind": "one_time",
    }
    assert "three-letter" in reader.post(page, {**fixed, "currency": "xx"}).text
    reader.post(page, fixed)
    assert look("#money-EUR .months strong", "/money/")[-1] == "1,200.50"
    reader.post(page, {"exclude": ""})
    assert (look(".months", "/money/"), look("#excluded span", "/money/")) == (
        [],
        [f"Shop, 1,200.50 EUR, {day(ago().astimezone(ZONE))}"],
    )
    reader.post(page, {"restore": ""})
    assert look(".months strong", "/money/")[-1] == "9.00"


def test_fetching_the_rest_of_a_month_widens_one_run(look, reader, inbox):
    inbox.add(at=ago())
    look("h1")
    month = LexborHTMLParser(reader.get("/money/").text).css_first("[name=month]").attributes["value"]
    reader.post("/money/fetch/", {"month": month})
    assert inline.drive(Run.objects.first()).payload["since"].startswith(f"{month}-01")
    assert look(".notice", "/money/") == []
