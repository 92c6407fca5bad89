"""Defines the Preferences model, which holds the reader's settings."""

import os
import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from zoneinfo import ZoneInfo

from babel.numbers import is_currency
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import BaseValidator, MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models, transaction
from django.utils import timezone

from apps.core import clock
from apps.core.addresses import ADDRESS, canonical
from apps.core.errors import UsageProblem

MAX_SLOTS = 16
MOST_DAYS = 7300


def between(least: int | Decimal, most: int) -> list[BaseValidator]:
    return [MinValueValidator(least), MaxValueValidator(most)]


@lru_cache(maxsize=8)
def canonical_forms(given: str, inferred: str) -> frozenset[str]:
    return frozenset(map(canonical, ADDRESS.findall(given) or inferred.split()))


class Preferences(models.Model):
    """Holds the reader's settings. An installation has one reader, so this table has one row."""

    name = models.CharField(
        "your name",
        max_length=80,
        blank=True,
        default="",
        help_text="It helps a model to see what is for you.",
    )
    about = models.CharField(
        "about you",
        max_length=300,
        blank=True,
        default="",
        help_text="A line for the model, such as “I teach at a primary school and chair the rowing club”.",
    )
    addresses = models.TextField(
        "your addresses", blank=True, help_text="One a line. Mail from these is yours, not mail to read."
    )
    inferred_addresses = models.TextField(default="", editable=False)  # They count while none is given.
    time_zone = models.CharField(
        max_length=64, blank=True, help_text="Such as Europe/Berlin. Empty means this machine's zone."
    )
    currency = models.CharField(
        "home currency", max_length=3, default="USD", help_text="Settles what a bare $ or kr means."
    )
    interests = models.TextField(
        blank=True,
        validators=[MaxLengthValidator(2000)],
        help_text="One a line. The radar looks for them in newsletters.",
    )
    window_days = models.PositiveSmallIntegerField(
        "days of mail",
        null=True,
        blank=True,
        validators=between(1, MOST_DAYS),
        help_text="Empty means since the 15th of the previous month.",
    )
    older_after_days = models.PositiveSmallIntegerField(
        "days until a request is older",
        default=30,
        validators=between(1, MOST_DAYS),
        help_text="A request that you leave untouched for so long, and past its deadline, is folded away.",
    )
    slots = models.PositiveSmallIntegerField(
        default=3,
        validators=between(1, MAX_SLOTS),
        help_text="How many syncs and model calls may run at once, across all workers.",
    )
    model_minutes = models.PositiveSmallIntegerField(
        default=10,
        validators=between(1, 1440),
        help_text="How long a background run lets the model judge before it publishes. Another run goes on.",
    )
    daily_dollars = models.DecimalField(
        "US dollars a day",
        max_digits=8,
        decimal_places=2,
        null=True,
        blank=True,
        default=5,
        validators=between(Decimal("0.01"), 10_000),
        help_text="Past this, hosted models are not asked until tomorrow. It counts only models whose price "
        "is known. Empty means no cap.",
    )
    daily_tokens = models.PositiveIntegerField(
        "tokens a day",
        null=True,
        blank=True,
        validators=between(1, 2_000_000_000),
        help_text="Past this, no model is asked until tomorrow. Empty means no cap.",
    )
    keep_runs = models.PositiveSmallIntegerField(
        "runs to keep",
        default=100,
        validators=between(1, 10_000),
        help_text="Older triages are deleted, with their files and transcripts.",
    )
    keep_mail_days = models.PositiveSmallIntegerField(
        "days to keep mail",
        null=True,
        blank=True,
        default=400,
        validators=between(1, 30_000),
        help_text="Older mail is forgotten here, unless it is in the window, open, corrected or a payment. "
        "Empty means never.",
    )
    changed_at = models.DateTimeField(null=True, editable=False)  # The reader last saved any setting then.

    class Meta:
        verbose_name_plural = "preferences"

    def __str__(self) -> str:
        return "Preferences"

    @classmethod
    def load(cls) -> "Preferences":
        return cls.objects.get_or_create(pk=1)[0]

    @classmethod
    def note_change(cls) -> None:
        cls.objects.filter(pk=cls.load().pk).update(changed_at=timezone.now())

    @classmethod
    def changed_since(cls, moment: datetime) -> bool:
        return cls.objects.filter(changed_at__gt=moment).exists()

    @classmethod
    def lock(cls) -> None:
        """Makes the present transaction wait for any other that has called this."""
        cls.objects.select_for_update().get(pk=cls.load().pk)

    @classmethod
    @transaction.atomic
    def add_addresses(cls, addresses: Iterable[str]) -> None:
        preferences = cls.load()
        merged = preferences.given_addresses | {address.lower() for address in addresses}
        preferences.addresses = "\n".join(sorted(merged))
        preferences.save(update_fields=["addresses"])

    def clean(self) -> None:
        self.currency = self.currency.upper()
        if not is_currency(self.currency):
            raise ValidationError({"currency": "Use a three-letter code such as USD or EUR."})
        try:
            clock.zone_named(self.time_zone or "UTC")
        except UsageProblem as problem:
            raise ValidationError({"time_zone": str(problem)}) from None

    @property
    def given_addresses(self) -> frozenset[str]:
        return frozenset(ADDRESS.findall(self.addresses.lower()))

    @property
    def own_addresses(self) -> frozenset[str]:
        return self.given_addresses or frozenset(self.inferred_addresses.split())

    def is_own(self, address: str) -> bool:
        return canonical(address) in canonical_forms(self.addresses, self.inferred_addresses)

    @property
    def interest_list(self) -> list[str]:
        return [interest.strip() for interest in re.split(r"[\n,;]", self.interests) if interest.strip()]

    @property
    def zone(self) -> ZoneInfo:
        return clock.zone_named(os.environ.get("NEXO_MAIL_TIME_ZONE") or self.time_zone or settings.TIME_ZONE)

    def window(self, now: datetime, since: date | None = None) -> clock.Window:
        today = now.astimezone(self.zone).date()
        if since is None and self.window_days:
            since = today - timedelta(days=self.window_days)
        elif since is None:
            since = clock.previous_month_bounds(today)[0].replace(day=15)
        return clock.Window(clock.midnight(since, self.zone), now, self.zone)
