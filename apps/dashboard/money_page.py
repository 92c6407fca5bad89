"""The ledger by calendar month."""

from datetime import date

from django.db.models import Q
from django.utils import timezone

from apps.briefing.facts import stored_ledger
from apps.core.clock import midnight, month_bounds, previous_month_bounds
from apps.core.models import Preferences
from apps.dashboard.charts import top_merchants
from apps.mail.models import Source
from apps.money.sums import sum_payments
from apps.runs.models import Json
from apps.triage.models import PaymentFix

MONTHS = 3
TOP_MERCHANTS = 6


def money_page(last_month: date) -> Json:
    preferences, firsts = Preferences.load(), [last_month.replace(day=1)]
    while len(firsts) < MONTHS:
        firsts.insert(0, previous_month_bounds(firsts[0])[0])
    window = preferences.window(timezone.now(), firsts[0])
    ledger, last_day = stored_ledger(window), month_bounds(last_month)[1]
    lines = [line for line in ledger.lines if firsts[0] <= line.day <= last_day]
    months = [{"first": first, "is_partial": is_partly_synced(first, preferences)} for first in firsts]
    by_month = [
        {
            block["currency"]: block
            for block in sum_payments(x for x in lines if x.day.replace(day=1) == first)
        }
        for first in firsts
    ]
    currencies = [
        {
            **block,
            "months": [
                {**month, **blocks.get(block["currency"], {})}
                for month, blocks in zip(months, by_month, strict=True)
            ],
            "merchants": top_merchants(block["payments"], TOP_MERCHANTS),
        }
        for block in sum_payments(lines)
    ]
    unpaid = [line for line in ledger.lines if not ledger.unpaid_bills.isdisjoint(line.messages)]
    unpaid.sort(key=lambda line: line.payment.due_date or date.max)
    return {
        "months": months,
        "partial": [month["first"] for month in months if month["is_partial"]],
        "currencies": currencies,
        "unpaid": [{**line.as_json(), "currency": line.payment.currency} for line in unpaid],
        "subscriptions": ledger.subscriptions,
        "excluded": PaymentFix.objects.filter(payment__isnull=True).values("pk", "message__subject")[:100],
        "earlier": previous_month_bounds(last_month)[0],
        "later": last_day < window.today and date.fromordinal(last_day.toordinal() + 1),
    }


def is_partly_synced(first: date, preferences: Preferences) -> bool:
    unread = Q(synced_since=None) | Q(synced_since__gt=midnight(first, preferences.zone))
    return Source.objects.filter(unread, enabled=True).exists()
