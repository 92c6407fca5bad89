"""What the reader pays again and again, when it renews, and whether its price has changed."""

from calendar import monthrange
from collections import defaultdict
from datetime import date, timedelta

from apps.money.payment import Period
from apps.money.sums import OUTFLOWS, Line
from apps.runs.models import Json
from apps.text.folding import fold

DAYS: dict[Period, int] = {"weekly": 7, "monthly": 30, "quarterly": 91, "yearly": 365}
LAPSED = timedelta(days=35)  # this long after a renewal that no mail confirms, it has ended
MAX_PLANS = 12  # of one merchant


def find_subscriptions(lines: list[Line], today: date, citable: set[int]) -> list[Json]:
    """The running ones, next renewal first. Of their messages only the `citable` are listed."""
    by_merchant: dict[tuple[str, str], list[list[Line]]] = defaultdict(list)
    for line in sorted(lines, key=day_of):
        payment = line.payment
        if payment.kind == "subscription" and payment.direction in (*OUTFLOWS, "due"):
            plans = by_merchant[fold(payment.merchant), payment.currency]
            if plan := plan_continued(plans[-MAX_PLANS:], line):
                plan.append(line)
            else:
                plans.append([line])
    described = (describe(plan, today, citable) for plans in by_merchant.values() for plan in plans)
    return sorted(filter(None, described), key=lambda each: (each["next_renewal"] or "9", each["merchant"]))


def day_of(line: Line) -> date:
    return (line.payment.direction == "due" and line.payment.due_date) or line.day


def plan_continued(plans: list[list[Line]], line: Line) -> list[Line] | None:
    """Another price is the same plan only if it comes when that renews: a store bills for several."""
    same_price = [plan for plan in plans if plan[-1].payment.amount == line.payment.amount]
    renewing = []
    for plan in plans:
        period = period_of_gap(plan[-1], line)
        if period and (plan[-1].payment.period or period) == period:
            renewing.append(plan)
    return next(iter(same_price + renewing), None)


def period_of_gap(earlier: Line, later: Line) -> Period | None:
    gap = (day_of(later) - day_of(earlier)).days
    return next((period for period, days in DAYS.items() if abs(gap - days) <= min(days // 7, 10)), None)


def describe(plan: list[Line], today: date, citable: set[int]) -> Json | None:
    last, before = plan[-1], plan[-2] if len(plan) > 1 else None
    payment = last.payment
    period = payment.period or (before and (period_of_gap(before, last) or before.payment.period))
    charged = [day_of(line) for line in plan if line.payment.direction != "due" or line.presumed_paid]
    renewal = payment.next_renewal
    if payment.direction == "due" and not last.presumed_paid:
        renewal = payment.due_date or renewal
    elif not renewal or renewal <= day_of(last):
        renewal = one_period_after(day_of(last), period) if period else None
    if today - (renewal or day_of(last) + timedelta(days=DAYS["monthly"])) > LAPSED:
        return None
    has_changed = before and before.payment.amount != payment.amount
    return {
        "merchant": payment.merchant,
        "amount": str(payment.amount),
        "currency": payment.currency,
        "period": period,
        "last_charged": charged[-1].isoformat() if charged else None,
        "next_renewal": renewal.isoformat() if renewal else None,
        "previous_amount": str(before.payment.amount) if before and has_changed else None,
        "messages": [pk for line in plan for pk in line.messages if pk in citable],
    }


def one_period_after(day: date, period: Period) -> date:
    if period == "weekly":
        return day + timedelta(days=7)
    year, month = divmod(day.year * 12 + day.month - 1 + DAYS[period] // 30, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
