"""Defines the synthesis agent's tools for dates and payment totals, and helpers that Ask's tools share."""

from datetime import date

from apps.core.clock import Window, month_bounds, previous_month_bounds
from apps.harness.tools import Tool
from apps.money.sums import Line
from apps.money.sums import sum_payments as sum_by_currency
from apps.runs.models import Json


def calendar_of(day: date) -> Json:
    return {
        "date": day.isoformat(),
        "weekday": f"{day:%A}",
        "this_month": [bound.isoformat() for bound in month_bounds(day)],
        "last_month": [bound.isoformat() for bound in previous_month_bounds(day)],
    }


def today_tool(window: Window) -> Tool:
    def today() -> Json:
        """Today's date, and the first and last days of this month and of the last."""
        return calendar_of(window.today)

    return Tool(today)


def totals(lines: list[Line], window: Window) -> Json:
    blocks = [
        {
            "currency": block.currency,
            **{name: str(total) for name, total in block.totals.items()},
            "payments": len(block.payments),
            "unclear": [
                {"merchant": line.merchant, "amount": str(line.amount)} for line in block.unclear[:10]
            ],
        }
        for block in sum_by_currency(lines)
    ]
    return {"known_since": window.day_of(window.since).isoformat(), "currencies": blocks}


def between(lines: list[Line], first_day: date, last_day: date, merchant: str) -> list[Line]:
    wanted = merchant.casefold()
    return [
        line for line in lines if first_day <= line.date <= last_day and wanted in line.merchant.casefold()
    ]


def sum_payments_tool(lines: list[Line], window: Window, results: list[Json]) -> Tool:
    """Returns a tool that totals payments, and also appends each total to `results`.

    It adds the ledger's own lines, so a total can hold no amount that a model made up.
    """

    def sum_payments(first_day: date = date.min, last_day: date = date.max, merchant: str = "") -> Json:
        """Total the reader's payments for each currency, optionally between two days or for one merchant."""
        result = totals(between(lines, first_day, last_day, merchant), window)
        results.extend(result["currencies"])
        return result

    return Tool(sum_payments)
