from django.db import models
from django.utils import timezone


class Visits(models.Model):
    """How far the reader has read. One row. Message ids only grow, so an id stands for all mail up to it."""

    last_at = models.DateTimeField(default=timezone.now)
    seen = models.BigIntegerField(default=0)
    seen_last_visit = models.BigIntegerField(default=0)
    seen_before_today = models.BigIntegerField(default=0)
    caught_up = models.BigIntegerField(default=0)
    # Items as "loop:id": those open at the latest look, and at any look since the end of the last visit.
    open_now = models.JSONField(default=list)
    open_lately = models.JSONField(default=list)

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
