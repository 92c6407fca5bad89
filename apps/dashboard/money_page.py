"""Builds the template context for the Money page, which shows the ledger by calendar month."""

from datetime import date

from django.db.models import Q
from django.utils import timezone

from apps.core.clock import midnight, month_bounds, previous_month_bounds
from apps.core.models import Preferences
from apps.dashboard.charts import top_merchants
from apps.mail.models import Source
from apps.money.models import Transaction
from apps.money.queries import ledger, lines_of, subscriptions
from apps.money.sums import sum_payments
from apps.runs.models import Json

MONTHS = 3
TOP_MERCHANTS = 6


def money_page(last_month: date) -> Json:
    preferences, firsts = Preferences.load(), [last_month.replace(day=1)]
    while len(firsts) < MONTHS:
        firsts.insert(0, previous_month_bounds(firsts[0])[0])
    today, last_day = timezone.localdate(timezone=preferences.zone), month_bounds(last_month)[1]
    stored = ledger(firsts[0], today)
    lines = [line for line in stored if firsts[0] <= line.date <= last_day]
    months = [{"first": first, "is_partial": is_partly_synced(first, preferences)} for first in firsts]
    by_month = [
        {
            block.currency: vars(block)
            for block in sum_payments(x for x in lines if x.date.replace(day=1) == first)
        }
        for first in firsts
    ]
    currencies = [
        {
            **vars(block),
            "months": [
                {**month, **blocks.get(block.currency, {})}
                for month, blocks in zip(months, by_month, strict=True)
            ],
            "merchants": top_merchants(block.payments, TOP_MERCHANTS),
        }
        for block in sum_payments(lines)
    ]
    excluded = Transaction.objects.filter(excluded=True)
    return {
        "months": months,
        "partial": [month["first"] for month in months if month["is_partial"]],
        "currencies": currencies,
        "unpaid": sorted(
            (line for line in stored if line.is_owed), key=lambda line: line.due_date or date.max
        ),
        "subscriptions": subscriptions(today),
        "excluded": lines_of(excluded, today)[::-1],
        "earlier": previous_month_bounds(last_month)[0],
        "later": last_day < today and date.fromordinal(last_day.toordinal() + 1),
    }


def is_partly_synced(first: date, preferences: Preferences) -> bool:
    unread = Q(synced_since=None) | Q(synced_since__gt=midnight(first, preferences.zone))
    return Source.objects.filter(unread, enabled=True).exists()
