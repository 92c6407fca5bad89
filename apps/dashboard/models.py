"""Defines the model that records failed sign-ins, for rate limiting."""

from django.db import models
from django.utils import timezone


class FailedSignIn(models.Model):
    client = models.CharField(max_length=100, db_index=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.client
