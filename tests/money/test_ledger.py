"""Tests how payments merge into transactions and subscriptions, their totals, and the sum and date tools."""

import json
from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.briefing.tools import sum_payments_tool, today_tool
from apps.core.models import Preferences
from apps.mail.models import Message
from apps.money.payment import DIRECTIONS
from apps.money.sums import Line, sum_payments
from tests.support.mail import NOW, by_subject, days_ago, open_actions

SHOP, BANK, POWER = "Harbor Books", "Alder Bank", "Volt Energy"


def line(amount, direction, currency="USD", day=date(2026, 3, 1), **fields):
    terms = {"amount": Decimal(amount), "currency": currency, "direction": direction}
    return Line(merchant="Shop", date=day, messages=[1], **terms, **fields)


def test_sums_are_exact_and_each_currency_stands_alone():
    usd, jpy = sum_payments([line("0.10", "charged"), line("0.20", "charged"), line("500", "paid", "JPY")])
    assert (usd.currency, str(usd.charged), str(usd.spent)) == ("USD", "0.30", "0.30")
    assert (jpy.currency, str(jpy.paid), str(jpy.charged)) == ("JPY", "500", "0")


def test_spending_is_less_refunds_and_leaves_out_transfers_and_bills():
    lines = [
        line("179", "charged"),
        line("179", "refund"),
        line("900", "paid", kind="transfer"),
        line("5", "due"),
    ]
    (block,) = sum_payments(lines)
    assert (str(block.spent), str(block.paid), str(block.outstanding), len(block.payments)) == (
        "0.00",
        "900.00",
        "5.00",
        4,
    )


@given(
    st.lists(
        st.builds(
            line,
            st.decimals("0.01", "99999", places=2),
            st.sampled_from([*DIRECTIONS, None]),
            st.sampled_from(["USD", "EUR"]),
        )
    )
)
def test_each_total_equals_its_own_list_and_no_payment_is_lost(lines):
    blocks = sum_payments(lines)
    assert sum(len(block.payments) + len(block.unclear) for block in blocks) == len(lines)
    for block in blocks:
        for direction in DIRECTIONS:
            listed = (payment.amount for payment in block.payments if payment.direction == direction)
            assert block.totals[direction] == sum(listed)


def test_the_today_tool():
    assert json.loads(today_tool(Preferences().window(NOW)).call("{}").text) == {
        "date": "2026-03-12",
        "weekday": "Thursday",
        "this_month": ["2026-03-01", "2026-03-31"],
        "last_month": ["2026-02-01", "2026-02-28"],
    }


def test_the_sum_tool_totals_a_period_and_reports_what_it_could_not_count():
    lines = [line("5", "charged", day=date(2026, 2, 28)), line("7", "charged"), line("9", None)]
    tool = sum_payments_tool(lines, Preferences().window(NOW), [])
    (block,) = json.loads(tool.call('{"first_day": "2026-03-01"}').text)["currencies"]
    assert (block["spent"], [payment["amount"] for payment in block["unclear"]]) == ("7.00", ["9"])


@pytest.fixture
def ledger_of(triage, inbox):
    """Gives the digest of these mails, each (days ago, sender, subject, text), with their places for ids."""

    def digest_of(*mails):
        for place, (days, sender, subject, text) in enumerate(mails, 1):
            address, at = f"billing@{sender.replace(' ', '').lower()}.example", days_ago(days)
            inbox.add(
                subject,
                text,
                sender=f"{sender} <{address}>",
                at=at + timedelta(seconds=place),
                message_id=f"{place}@t",
            )
        triage(inbox.path, "--since", "2025-01-01")
        digest = triage(inbox.path, "--since", days_ago(30).date())
        places = {message.pk: int(message.message_id[:-2]) for message in Message.objects.all()}
        for row in [*lines_of(digest), *digest["subscriptions"]]:
            row["messages"] = [places[pk] for pk in row["messages"]]
        return digest

    return digest_of


def lines_of(digest):
    return [payment for block in digest["money"] for payment in block["payments"]]


def listed(digest, *fields):
    lines = sorted(lines_of(digest), key=lambda line: (line["messages"], line["amount"]))
    return [tuple(line[name] for name in fields or ("merchant", "direction", "messages")) for line in lines]


def test_receipts_in_three_currencies_have_no_combined_total(ledger_of):
    totals = ("R$ 1.500,00", "3,40 EUR", "2'805.53 Fr.")
    blocks = ledger_of(*((1, SHOP, "Receipt", f"Total {total}") for total in totals))["money"]
    spent = {block["currency"]: block["spent"] for block in blocks}
    assert spent == {"BRL": "1500.00", "EUR": "3.40", "CHF": "2805.53"}


def test_a_full_refund_is_listed_beside_its_receipt_and_nets_to_zero(ledger_of):
    ledger = ledger_of(
        (5, SHOP, "Receipt", "Total USD 179.00"), (2, SHOP, "Refund", "We refunded USD 179.00.")
    )
    assert listed(ledger) == [(SHOP, "charged", [1]), (SHOP, "refund", [2])]
    assert ledger["money"][0]["spent"] == "0.00"


def test_an_order_its_receipt_and_the_banks_alert_are_one_payment(ledger_of):
    ledger = ledger_of(
        (5, BANK, "Alert", "A charge of $42.00 at SQ *HARBORBOO was approved."),
        (5, SHOP, "Order confirmed", "Order total $42.00"),
        (4, SHOP, "Your receipt", "Total $42.00"),
        (4, BANK, "Alert", "A charge of $42.00 at PIER CAFE was approved."),
    )
    assert listed(ledger) == [(SHOP, "charged", [1, 2, 3]), ("PIER CAFE", "charged", [4])]


def test_two_equal_charges_stay_two_and_each_takes_one_alert(ledger_of):
    receipt = (3, SHOP, "Receipt", "Total $9.00")
    alert = (3, BANK, "Alert", "You spent $9.00 at HARBOR BOOKS.")
    assert listed(ledger_of(receipt, receipt, alert, alert), "messages") == [([1, 3],), ([2, 4],)]


def test_a_banks_alert_closes_a_bill_and_its_reminder(ledger_of):
    ledger = ledger_of(
        (40, POWER, "Your bill", "Invoice 8841. Amount due $88.00 by February 20."),
        (12, POWER, "Reminder", "Invoice 8841 is overdue. Amount due $93.00."),
        (2, BANK, "Payment sent", "You paid $93.00 to VOLT ENERGY."),
    )
    assert (listed(ledger), by_subject(ledger)["Reminder"]["closed"]) == ([(POWER, "paid", [2, 3])], "paid")
    assert ledger["action"] == []


def test_a_payment_that_fails_is_owed_again(ledger_of):
    ledger = ledger_of(
        (3, SHOP, "Order confirmed", "Order 5512. Total $42.00"),
        (2, SHOP, "Problem", "Your payment of $42.00 for order 5512 failed."),
    )
    assert (listed(ledger), open_actions(ledger)) == ([(SHOP, "due", [1, 2])], ["Problem"])


def test_an_autopay_is_presumed_paid_after_its_date_and_leaves_with_the_window(ledger_of):
    ledger = ledger_of(
        (45, POWER, "Your bill", "We will debit $70.00 on February 3."),
        (15, POWER, "Your bill", "We will debit $70.00 on March 3."),
        (1, SHOP, "Your bill", "We will debit $20.00 on March 20."),
    )
    (block,) = ledger["money"]
    assert (block["due"], block["outstanding"]) == ("90.00", "20.00")
    assert [payment["presumed_paid"] for payment in block["payments"]] == [False, True]


def test_a_subscription_shows_its_renewal_and_its_change_of_price(ledger_of):
    ledger = ledger_of(
        (200, POWER, "Receipt", "Monthly subscription. Total $5.00"),
        (38, SHOP, "Receipt", "Your subscription. Total $9.99"),
        (10, SHOP, "Receipt", "Your subscription. Total $11.99"),
    )
    assert ledger["subscriptions"] == [
        {
            "merchant": SHOP,
            "amount": "11.99",
            "currency": "USD",
            "period": "monthly",
            "last_charged": "2026-03-02",
            "next_renewal": "2026-04-02",
            "previous_amount": "9.99",
            "messages": [3],
        }
    ]
