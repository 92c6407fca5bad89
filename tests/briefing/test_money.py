import json
from datetime import date
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from apps.briefing.money import Line, sum_payments
from apps.briefing.tools import sum_payments_tool, today_tool
from apps.core.models import Preferences
from apps.triage.payment import DIRECTIONS, Payment
from tests.support.mail import NOW


def line(amount, direction, currency="USD", day=date(2026, 3, 1), **fields):
    return Line(
        Payment(merchant="Shop", amount=amount, currency=currency, direction=direction, **fields), day, [1]
    )


def test_sums_are_exact_and_each_currency_stands_alone():
    usd, jpy = sum_payments([line("0.10", "charged"), line("0.20", "charged"), line("500", "paid", "JPY")])
    assert (usd["currency"], usd["charged"], usd["spent"]) == ("USD", "0.30", "0.30")
    assert (jpy["currency"], jpy["paid"], jpy["charged"]) == ("JPY", "500", "0")


def test_spending_is_less_refunds_and_leaves_out_transfers_and_bills():
    lines = [
        line("179", "charged"),
        line("179", "refund"),
        line("900", "paid", kind="transfer"),
        line("5", "due"),
    ]
    (block,) = sum_payments(lines)
    assert (block["spent"], block["paid"], block["outstanding"], len(block["payments"])) == (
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
    assert sum(len(block["payments"]) + len(block["unclear"]) for block in blocks) == len(lines)
    for block in blocks:
        for direction in DIRECTIONS:
            listed = (
                Decimal(payment["amount"])
                for payment in block["payments"]
                if payment["direction"] == direction
            )
            assert Decimal(block[direction]) == sum(listed)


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
