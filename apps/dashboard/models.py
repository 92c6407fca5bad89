from django.db import models
from django.utils import timezone


class Visits(models.Model):
    """How far the reader has read. One row. Message ids only grow, so an id stands for all mail up to it."""

    last_at = models.DateTimeField(default=timezone.now)
    seen = models.BigIntegerField(default=0)
    seen_last_visit = models.BigIntegerField(default=0)
    seen_before_today = models.BigIntegerField(default=0)
    caught_up = models.BigIntegerField(default=0)
    # What closed by itself is listed from then, which is the last look of an earlier day.
    closed_since = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return "Visits"

    @classmethod
    def load(cls) -> "Visits":
        return cls.objects.get_or_create(pk=1)[0]


class FailedSignIn(models.Model):
    client = models.CharField(max_length=100, db_index=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.client
