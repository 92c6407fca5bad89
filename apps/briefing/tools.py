"""Deterministic tools: the model asks, and code does the calendar and the arithmetic."""

from datetime import date

from apps.briefing import money
from apps.core.clock import Window, month_bounds, previous_month_bounds
from apps.harness.tools import Tool
from apps.runs.models import Json


def today_tool(window: Window) -> Tool:
    def today() -> Json:
        """Today's date, and the first and last days of this month and of the last."""
        return {
            "date": window.today.isoformat(),
            "weekday": f"{window.today:%A}",
            "this_month": [day.isoformat() for day in month_bounds(window.today)],
            "last_month": [day.isoformat() for day in previous_month_bounds(window.today)],
        }

    return Tool(today)


def sum_payments_tool(lines: list[money.Line], window: Window, results: list[Json]) -> Tool:
    """It adds the ledger's own lines, so a total can hold no amount that a model made up."""

    def sum_payments(first_day: date = date.min, last_day: date = date.max, merchant: str = "") -> Json:
        """Total the reader's payments for each currency, optionally between two days or for one merchant."""
        chosen = [
            line
            for line in lines
            if first_day <= line.day <= last_day and merchant.casefold() in line.payment.merchant.casefold()
        ]
        blocks = [{**block, "payments": len(block["payments"])} for block in money.sum_payments(chosen)]
        results.extend(blocks)
        return {"known_since": window.day_of(window.since).isoformat(), "currencies": blocks}

    return Tool(sum_payments)
