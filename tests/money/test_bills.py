"""Tests bills, part payments, conversions and messages with several payments. NOW is Thursday 12 March."""

import json

import pytest

from tests.support.mail import by_subject, open_actions
from tests.support.stories import payments, standing

WATER, BANK = "Brook Water <billing@water.example>", "Alder Bank <alerts@alderbank.example>"
SHOP = "Harbor Books <no-reply@harborbooks.example>"
BILL = "Invoice number: 7731. Amount due: $120.00. Please pay by March 20, 2026."
TWO_BILLS = "Please pay these.\nInvoice 101: $100.00, due March 20\nInvoice 102: $250.00, due April 3"


def test_a_bill_its_reminder_and_its_receipt_are_one_matter(triage, story):
    story.add(10, "Invoice 7731", BILL, sender=WATER)
    story.add(2, "Reminder: invoice 7731", BILL, sender=WATER)
    digest = triage()
    assert [len(card["messages"]) for card in digest["action"]] == [2]
    assert digest["headline"].startswith("1 thing needs you")
    story.add(1, "Payment received", "We received your payment of $120.00.", sender=WATER)
    digest = triage()
    assert (standing(digest), payments(digest)) == (
        [("paid", "It was paid.")] * 2,
        [("120.00", "USD", "paid")],
    )


def test_two_bills_of_one_sender_stay_two(triage, story):
    story.add(10, "Your invoice", BILL, sender=WATER)
    story.add(2, "Your invoice", BILL.replace("7731", "7732"), sender=WATER)
    assert len(triage()["action"]) == 2


@pytest.mark.parametrize(
    ("state", "days", "cards"),
    [(["done"], 5, 0), (["done"], 1, 1), (["snoozed", "--until", "2026-04-01"], 1, 0)],
)
def test_a_mark_covers_a_reminder_unless_the_bill_is_late(triage, story, cli, state, days, cards):
    bill = BILL.replace("March 20", "March 9")
    story.add(10, "Invoice 7731", bill, sender=WATER)
    cli("mark", triage()["messages"][0]["id"], *state)
    story.add(days, "Reminder: invoice 7731", bill, sender=WATER)
    assert len(triage()["action"]) == cards


@pytest.mark.parametrize(
    "receipt",
    [
        "We received your payment of $50.00 for invoice 7731.",
        "We have received $50.00 towards invoice 7731.",
        "Thank you for your partial payment of $50.00.",
        "We received your payment of $50.00. Your remaining balance is $70.00.",
        "We received your payment of $50.00 towards invoice 7731. Balance due: $70.00.",
        "Invoice number: 7731\nAmount paid: $50.00\nRemaining balance due: $70.00",
    ],
)
def test_a_part_payment_reduces_its_bill_and_the_rest_closes_it(triage, story, receipt):
    story.add(10, "Invoice 7731", BILL, sender=WATER)
    story.add(8, "Payment received", receipt, sender=WATER)
    story.add(8, "Alert", "You paid $50.00 to BROOK WATER.", sender=BANK)
    digest = triage()
    assert payments(digest) == [("50.00", "USD", "paid"), ("70.00", "USD", "due")]
    (card,) = digest["action"]
    assert card["text"].startswith("70.00 USD is left to pay.")
    story.add(1, "Alert", "You paid $70.00 to BROOK WATER.", sender=BANK)
    digest = triage()
    assert (payments(digest), digest["action"]) == ([("50.00", "USD", "paid"), ("70.00", "USD", "paid")], [])


def test_equal_instalments_each_count_and_a_crossed_reminder_restores_nothing(triage, story):
    story.add(20, "Invoice 7731", BILL, sender=WATER)
    for days, owed in ((15, "80.00"), (10, "40.00"), (5, "0.00")):
        story.add(
            days, "Payment received", "We received your payment of $40.00 for invoice 7731.", sender=WATER
        )
        if days == 15:
            story.add(14, "Reminder: invoice 7731", BILL, sender=WATER)
        assert triage()["money"][0]["outstanding"] == owed
    assert triage()["money"][0]["spent"] == "120.00"


def test_another_purchase_is_no_part_payment(triage, story):
    story.add(10, "Invoice 7731", BILL, sender=WATER)
    story.add(8, "Receipt", "You were charged $15.00 for a meter key.", sender=WATER)
    story.add(7, "Receipt", "Order 7731. You were charged $30.00.", sender=SHOP)
    assert payments(triage()) == [
        ("120.00", "USD", "due"),
        ("15.00", "USD", "paid"),
        ("30.00", "USD", "paid"),
    ]


def test_a_reminder_after_a_part_payment_says_what_is_left(triage, story):
    story.add(10, "Invoice 7731", BILL, sender=WATER)
    story.add(8, "Payment received", "We received your payment of $10.00 for invoice 7731.", sender=WATER)
    story.add(2, "Reminder: invoice 7731", BILL.replace("120", "125"), sender=WATER)
    assert payments(triage()) == [("10.00", "USD", "paid"), ("125.00", "USD", "due")]


def test_equal_bills_for_two_children_or_two_months_are_paid_one_by_one(triage, story):
    for name in ("Emma", "Noah"):
        story.add(9, f"Spring fee for {name}", "Amount due: $315.00. Please pay it.", sender=SHOP)
    story.add(5, "Receipt for Noah", "We received your payment of $315.00.", sender=SHOP)
    story.add(4, "Your April bill", "Amount due: $60.00. Please pay it.", sender=WATER)
    story.add(3, "Receipt for March", "We received your payment of $60.00.", sender=WATER)
    assert open_actions(triage()) == ["Spring fee for Emma", "Your April bill"]


def test_a_failed_payment_opens_a_bill_that_was_marked_done(triage, story, cli):
    story.add(6, "Invoice 7731", BILL, sender=WATER)
    cli("mark", triage()["messages"][0]["id"], "done")
    story.add(2, "Problem", "Your payment of $120.00 for invoice 7731 failed.", sender=WATER)
    assert open_actions(triage()) == ["Problem"]


def test_an_impossible_due_date_in_markup_is_dropped(triage, story):
    due = {"price": "9.00", "priceCurrency": "USD"}
    markup = json.dumps({"@type": "Invoice", "totalPaymentDue": due, "paymentDueDate": "9999-12-31"})
    html = f'<script type="application/ld+json">{markup}</script><p>Your monthly subscription: $9.00</p>'
    story.add(1, "Invoice", "Your monthly subscription: $9.00", html=html, sender=SHOP)
    assert triage()["messages"][0]["payment"]["due_date"] is None


def test_amounts_that_no_rate_could_make_equal_are_two_payments(triage, story):
    story.add(4, "Your receipt", "Thank you for your order. Total: €899.00", sender=SHOP)
    story.add(3, "Card alert", "You spent $12.99 at HARBOR BOOKS.", sender=BANK)
    assert len(payments(triage())) == 2


@pytest.mark.parametrize(
    ("days", "alert", "count"),
    [
        (3, "You spent $43.60 (EUR 40.00) at HARBOR BOOKS.", 1),
        (3, "A charge of $43.60 at HBRBKS PARIS was approved.\nOriginal amount: 40.00 EUR", 1),
        (3, "You spent $43.60 at HARBOR BOOKS.", 1),
        (3, "You spent $43.60 at PIER CAFE.", 2),
        (12, "You spent $43.60 at HARBOR BOOKS.", 2),
    ],
)
def test_one_charge_in_two_currencies_counts_once_as_the_bank_has_it(triage, story, days, alert, count):
    story.add(4, "Your receipt", "Thank you for your order. Total: €40.00", sender=SHOP)
    story.add(days, "Card alert", alert, sender=BANK)
    assert payments(triage()) == [("40.00", "EUR", "paid"), ("43.60", "USD", "paid")][-count:]


@pytest.mark.parametrize(
    ("sender", "text", "found"),
    [
        (
            BANK,
            "These purchases were charged to your card:\n"
            "$4.50 at Pier Cafe\n$62.10 at Green Grocer\n$4.50 at Dock Bakery",
            ["4.50 paid", "4.50 paid", "62.10 paid"],
        ),
        (
            WATER,
            TWO_BILLS,
            ["100.00 due", "250.00 due"],
        ),
        (
            SHOP,
            "We charged $30.00 for the new size and refunded $25.00 for the old one.",
            ["25.00 refund", "30.00 paid"],
        ),
        (WATER, "You paid $80.00 on February 2.\nAmount due: $95.00", ["95.00 due"]),
        (SHOP, "Atlas $20.00\nNovel $10.00\nTax $2.40\nTotal charged: $32.40", ["32.40 paid"]),
        (SHOP, "You were charged $9.00. You will be charged $12.00 next month.", ["9.00 paid"]),
        (
            WATER,
            "Payment received: $80.00, thank you.\nAmount due: $95.00\nPlease pay by March 30.",
            ["95.00 due"],
        ),
        (
            WATER,
            "Invoice 101: $100.00\nInvoice 102: $250.00\nTotal due: $350.00. Please pay.",
            ["350.00 due"],
        ),
        (SHOP, "You were charged $20.00.\nRemaining balance on your gift card: $5.00", ["20.00 paid"]),
    ],
)
def test_a_message_may_hold_several_payments_but_its_items_are_none(triage, story, sender, text, found):
    story.add(1, "Your account", text, sender=sender)
    digest = triage()
    assert [f"{amount} {direction}" for amount, _, direction in payments(digest)] == found
    (message,) = digest["messages"]
    assert (len(message["payments"]), message["payments"][0]) == (len(found), message["payment"])


def test_a_message_with_two_bills_is_open_until_both_are_paid(triage, story):
    story.add(5, "Invoices", TWO_BILLS, sender=WATER)
    story.add(3, "Thanks", "We received your payment of $100.00 for invoice 101.", sender=WATER)
    digest = triage()
    assert (open_actions(digest), digest["action"][0]["deadline"]) == (["Invoices"], "2026-04-03")
    story.add(1, "Thanks", "We received your payment of $250.00 for invoice 102.", sender=WATER)
    assert by_subject(triage())["Invoices"]["closed"] == "paid"
