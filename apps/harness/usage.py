"""Records each model's daily tokens and cost, and enforces the daily caps and a server's Retry-After.

The figures are in the database, so the limits hold across runs and workers.
"""

from datetime import date, timedelta

from django.db.models import F, Max, QuerySet
from django.utils import timezone

from apps.core.models import Preferences
from apps.harness.errors import CapReached
from apps.harness.models import LanguageModel, Usage

LONGEST_PAUSE = 24 * 60 * 60


def today() -> date:
    return timezone.localdate(timezone=Preferences.load().zone)


def todays_row(model: LanguageModel) -> QuerySet[Usage]:
    return Usage.objects.filter(pk=Usage.objects.get_or_create(day=today(), alias=model.alias)[0].pk)


def count(model: LanguageModel, tokens: int, dollars: float) -> None:
    todays_row(model).update(tokens=F("tokens") + tokens, dollars=F("dollars") + dollars)


def ensure_under_cap(model: LanguageModel) -> None:
    preferences, used = Preferences.load(), Usage.objects.filter(day=today())
    has_price = Usage.objects.filter(alias=model.alias, dollars__gt=0).exists()
    dollars, tokens = preferences.daily_dollars, preferences.daily_tokens
    if dollars and has_price and sum(row.dollars for row in used) >= dollars:
        raise CapReached(f"Today's cap of ${dollars} for models is reached; raise it in Settings, Limits.")
    if tokens and sum(row.tokens for row in used) >= tokens:
        raise CapReached(f"Today's cap of {tokens:,} tokens is reached; raise it in Settings, Limits.")


def pause(model: LanguageModel, seconds: float) -> None:
    until = timezone.now() + timedelta(seconds=min(seconds, LONGEST_PAUSE))
    todays_row(model).exclude(not_before__gt=until).update(not_before=until)


def seconds_paused(model: LanguageModel) -> float:
    until = Usage.objects.filter(alias=model.alias).aggregate(latest=Max("not_before"))["latest"]
    return max((until - timezone.now()).total_seconds(), 0) if until else 0
