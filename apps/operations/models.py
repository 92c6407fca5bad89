"""Defines the models for notification targets, sent notifications and calendar feeds."""

from datetime import time

from django.db import models
from django.utils import timezone

from apps.core.secrets import SecretHolder


class Target(SecretHolder):
    """Holds a place that notifications go to. Its secret is an Apprise address, which often holds a token."""

    name = models.CharField(max_length=100, unique=True, help_text="Such as My phone.")
    briefing_at = models.TimeField(
        "morning briefing at",
        null=True,
        blank=True,
        help_text="Such as 07:00, in your time zone. Empty means none.",
    )
    urgent_actions = models.BooleanField("alert on a new urgent action", default=False)
    failing_sources = models.BooleanField("alert when an inbox has failed for a day", default=False)
    quiet_from = models.TimeField(null=True, blank=True, help_text="Alerts wait until the quiet hours end.")
    quiet_until = models.TimeField(null=True, blank=True)
    counts_only = models.BooleanField(
        default=False, help_text="Send numbers, and no sender, subject or text."
    )
    failed_at = models.DateTimeField("last failure", null=True, editable=False)

    class Meta:
        verbose_name = "notification target"

    def __str__(self) -> str:
        return self.name

    def is_quiet(self, at: time) -> bool:
        start, end = self.quiet_from, self.quiet_until
        if start is None or end is None:
            return False
        return start <= at < end if start <= end else at >= start or at < end


class Sent(models.Model):
    """Records something that a target has been told, so that it is told once."""

    target = models.ForeignKey(Target, models.CASCADE, related_name="sent")
    key = models.CharField(max_length=100)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["target", "key"], name="one_notification_a_key")]

    def __str__(self) -> str:
        return self.key


class CalendarFeed(SecretHolder):
    """Holds one subscription to the calendar feed.

    Its secret is the last part of its address. Deleting the row revokes it.
    """

    name = models.CharField(max_length=100, help_text="Who subscribes to it, such as My laptop.")

    def __str__(self) -> str:
        return self.name
