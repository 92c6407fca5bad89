"""Groups recurring transactions into stored subscriptions, with their renewal dates and price changes."""

from calendar import monthrange
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from apps.joins.keys import Keys, connected_messages
from apps.joins.rows import Joined, save_rows
from apps.money.models import Subscription, SubscriptionMessage, Transaction
from apps.money.payment import OUTFLOWS
from apps.text.folding import fold

DAYS = {"weekly": 7, "monthly": 30, "quarterly": 91, "yearly": 365}
LAPSED = timedelta(days=35)  # A subscription has ended this long after a renewal that no mail confirms.
MAX_PLANS = 12  # A charge is compared with at most this many plans of its merchant.


@dataclass
class Charge:
    message_id: int
    keys: Keys
    transaction: Transaction


def reconcile_subscriptions(message_ids: set[int]) -> None:
    reached, charges = connected_messages("subscription", message_ids, load_charges)
    by_merchant: dict[str, list[list[Transaction]]] = defaultdict(list)
    for charge in sorted(
        charges, key=lambda c: (day_of(c.transaction), c.message_id, c.transaction.position)
    ):
        plans = by_merchant[charge.keys.offers[0]]
        if plan := plan_continued(plans[-MAX_PLANS:], charge.transaction):
            plan.append(charge.transaction)
        else:
            plans.append([charge.transaction])
    save_rows(Subscription, reached, (as_row(plan) for plans in by_merchant.values() for plan in plans))


def load_charges(message_ids: list[int]) -> list[Charge]:
    transactions = Transaction.objects.filter(
        first_message__in=message_ids, kind="subscription", excluded=False
    ).prefetch_related("members")
    return [
        Charge(each.first_message_id, Keys([key := f"{fold(each.merchant)} {each.currency}"], [key]), each)
        for each in transactions
        if each.direction in (*OUTFLOWS, "due")
    ]


def day_of(charge: Transaction) -> date:
    return (charge.direction == "due" and charge.due_date) or charge.day


def plan_continued(plans: list[list[Transaction]], charge: Transaction) -> list[Transaction] | None:
    """Returns the plan that this charge continues, or None.

    Another price is the same plan only if it comes when that renews: a store bills for several.
    """
    same_price = [plan for plan in plans if plan[-1].amount == charge.amount]
    renewing = []
    for plan in plans:
        period = period_of_gap(plan[-1], charge)
        if period and (plan[-1].period or period) == period:
            renewing.append(plan)
    return next(iter(same_price + renewing), None)


def period_of_gap(earlier: Transaction, later: Transaction) -> str:
    gap = (day_of(later) - day_of(earlier)).days
    return next((period for period, days in DAYS.items() if abs(gap - days) <= min(days // 7, 10)), "")


def as_row(plan: list[Transaction]) -> Joined:
    last, before = plan[-1], plan[-2] if len(plan) > 1 else None
    period = last.period or ((period_of_gap(before, last) or before.period) if before else "")
    following = last.next_renewal
    if not following or following <= day_of(last):
        following = one_period_after(day_of(last), period) if period else None
    is_due = last.direction == "due"
    is_autopay = is_due and not last.is_owed
    renewal = (last.due_date or last.next_renewal) if is_due else following
    charged = [day_of(each) for each in (plan[:-1] if is_due else plan) if not each.is_owed]
    last_renewal = (following if is_autopay else renewal) or day_of(last) + timedelta(days=DAYS["monthly"])
    subscription = Subscription(
        first_message_id=plan[0].first_message_id,
        position=plan[0].position,
        merchant=last.merchant,
        amount=last.amount,
        currency=last.currency,
        period=period,
        previous_amount=before.amount if before and before.amount != last.amount else None,
        last_charged=charged[-1] if charged else None,
        next_renewal=renewal,
        autopay_on=last.due_date if is_autopay else None,
        renewal_after_autopay=following if is_autopay else None,
        ends_on=last_renewal + LAPSED,
    )
    ids = {member.message_id for each in plan for member in each.members.all()}
    return subscription, [SubscriptionMessage(message_id=pk) for pk in ids]


def one_period_after(day: date, period: str) -> date:
    if period == "weekly":
        return day + timedelta(days=7)
    year, month = divmod(day.year * 12 + day.month - 1 + DAYS[period] // 30, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
