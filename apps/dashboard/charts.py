"""Computes the bars for weekly spending and top merchants, as percentages of the longest.

They are drawn as inline SVG, as the Content Security Policy allows no inline style.
"""

from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal

from apps.money.sums import Line
from apps.runs.models import Json

MOST_WEEKS = 9


def spent(payment: Line) -> Decimal:
    sign = {"charged": 1, "paid": 1, "refund": -1}.get(payment.direction or "", 0)
    return payment.amount * (0 if payment.kind == "transfer" else sign)


def bars(totals: dict[str, Decimal]) -> list[Json]:
    longest = max([*totals.values(), Decimal(0)])
    return [
        {
            "label": label,
            "amount": amount,
            "length": max(round(100 * amount / longest), 1) if amount > 0 else 0,
        }
        for label, amount in (totals.items() if longest else [])
    ]


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def weekly_spending(payments: list[Line], since: date, until: date) -> list[Json]:
    totals: dict[date, Decimal] = defaultdict(Decimal)
    for payment in payments:
        totals[monday_of(payment.date)] += spent(payment)
    last = monday_of(until)
    weeks = [last - timedelta(weeks=back) for back in reversed(range(MOST_WEEKS))]
    chart = bars({f"{w.day} {w:%b}": totals[w] for w in weeks if w >= monday_of(since)})
    return [
        {**bar, "x": 100 * at // len(chart), "width": 100 // len(chart) - 2, "y": 100 - bar["length"]}
        for at, bar in enumerate(chart)
    ]


def top_merchants(payments: list[Line], count: int) -> list[Json]:
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for payment in payments:
        totals[payment.merchant] += spent(payment)
    largest = sorted(totals.items(), key=lambda pair: -pair[1])[:count]
    return bars({merchant: amount for merchant, amount in largest if amount > 0})
