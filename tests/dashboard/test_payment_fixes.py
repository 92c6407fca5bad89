"""Tests editing, excluding and adding payments, and that these fixes outlast new mail and a rebuild."""

from datetime import timedelta

import pytest
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from apps.followups.models import Reconciliation
from apps.mail.models import Message
from apps.money.models import Transaction
from tests.support.mail import ME
from tests.support.stories import payments

pytestmark = pytest.mark.slow

WATER = "Brook Water <billing@water.example>"


@pytest.fixture
def write(inbox):
    def add(days, subject, text):
        inbox.add(subject, text, sender=WATER, at=timezone.now() - timedelta(days=days, minutes=5))

    return add


@pytest.fixture
def run(cli, inbox):
    return lambda *options: cli("triage", inbox.path, "--me", ME, "--format", "json", *options).json


def html(response):
    return LexborHTMLParser(response.text)


def save(reader, page="/money/", **changes):
    """Opens the page's first payment, and saves its form with these changes as a browser would."""
    url = html(reader.get(page)).css_first("a[href*='/payment/']").attributes["href"]
    form = html(reader.get(url)).css_first("form.fields")
    values = {field.attributes["name"]: field.attributes.get("value") or "" for field in form.css("input")}
    for choice in form.css("select"):
        values[choice.attributes["name"]] = choice.css_first("[selected]").attributes["value"]
    assert reader.post(url, values | changes).status_code == 302


def paid_bill(write):
    write(4, "Your invoice", "Your bill of $80.00 is due. Please pay it.")
    write(1, "Payment received", "We received your payment of $80.00.")


def test_renaming_a_joined_payment_leaves_one_line(reader, write, run):
    paid_bill(write)
    run()
    save(reader, merchant="Waterworks")
    (block,) = run()["money"]
    assert (block["spent"], [line["merchant"] for line in block["payments"]]) == ("80.00", ["Waterworks"])


def test_a_joined_payment_is_excluded_and_returns_as_a_whole(reader, write, run):
    paid_bill(write)
    run()
    save(reader, exclude="")
    (row,) = html(reader.get("/money/")).css("#excluded form")
    assert run()["money"] == []
    reader.post(row.attributes["action"], {row.css_first("button").attributes["name"]: ""})
    assert payments(run()) == [("80.00", "USD", "paid")]


def test_excluding_a_receipt_from_the_briefing_does_not_reopen_its_old_bill(reader, write, run):
    write(70, "Your invoice", "Invoice number: 9921. Amount due: $75.00.")
    write(1, "Payment received", "We received your payment of $75.00 for invoice 9921.")
    run("--since", "2000-01-01")
    save(reader, "/", exclude="")
    digest = run()
    assert (digest["money"], digest["action"]) == ([], [])


def test_the_date_and_the_due_date_can_be_corrected_and_the_card_follows(reader, write, run):
    due, today = timezone.now() + timedelta(days=9), timezone.localdate()
    write(1, "Your invoice", f"Amount due: $80.00. Please pay by {due:%B %d, %Y}.")
    run()
    save(reader, day=today - timedelta(days=3), due_date=today + timedelta(days=20))
    digest = run()
    (line,) = digest["money"][0]["payments"]
    assert (line["date"], line["due_date"]) == (
        str(today - timedelta(days=3)),
        str(today + timedelta(days=20)),
    )
    assert digest["action"][0]["deadline"] == line["due_date"]
    save(reader, due_date="")
    digest = run()
    assert digest["money"][0]["payments"] == [{**line, "due_date": None}]
    assert digest["deadlines"] == []


def test_a_fixed_bill_is_still_settled_by_its_receipt_and_keeps_the_fix(reader, write, run):
    write(5, "Your invoice", "Amount due: $80.00. Please pay it.")
    run()
    save(reader, merchant="Waterworks", amount="85")
    write(1, "Payment received", "We received your payment of $85.00.")
    digest = run()
    assert (payments(digest), digest["action"]) == ([("85.00", "USD", "paid")], [])
    assert digest["money"][0]["payments"][0]["merchant"] == "Waterworks"


def test_a_bill_that_the_reader_calls_paid_closes_and_its_receipt_counts_once(reader, write, run):
    write(5, "Your invoice", "Amount due: $80.00. Please pay it.")
    run()
    save(reader, direction="paid")
    assert not html(reader.get("/")).css("#action .card")
    write(1, "Payment received", "We received your payment of $80.00.")
    assert payments(run()) == [("80.00", "USD", "paid")]


def test_what_is_left_of_a_part_paid_bill_can_be_fixed(reader, write, run):
    write(5, "Your invoice", "Invoice number: 9921. Amount due: $120.00.")
    write(3, "Payment received", "We received your payment of $50.00 for invoice 9921.")
    run()
    save(reader, "/", amount="65")
    assert payments(run()) == [("50.00", "USD", "paid"), ("65.00", "USD", "due")]


def test_a_fix_outlasts_a_judge_that_finds_no_payment_and_a_rebuild(reader, write, run, model, monkeypatch):
    write(1, "Receipt", "You were charged $9.00.")
    with monkeypatch.context() as without_model:
        without_model.delenv("NEXO_MAIL_MODEL")
        run()
    save(reader, amount="19")
    assert run()["messages"][0]["decided_by"] == "model"
    for rows in (Transaction, Reconciliation):
        rows.objects.all().delete()
    digest = run()
    assert (payments(digest), digest["messages"][0]["payment"]["amount"]) == (
        [("19.00", "USD", "paid")],
        "19.00",
    )


def test_a_payment_can_be_given_to_a_message_that_has_none(reader, write, run):
    write(1, "Hello", "The meter was read today.")
    run()
    typed = {"merchant": "Brook", "amount": "12", "currency": "USD", "direction": "paid", "kind": "one_time"}
    reader.post(url := f"/messages/{Message.objects.get().pk}/payment/", typed)
    assert payments(run()) == [("12.00", "USD", "paid")]
    reader.post(url, {"restore": ""})
    assert run()["money"] == []
