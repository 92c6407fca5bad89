"""Defines the Django models for the briefing's sections, its LLM-written text and the reader's visits."""

from django.db import models
from django.utils import timezone

from apps.core.models import between


class Section(models.Model):
    """Holds the title, position and visibility that the reader chose for a part of the briefing."""

    key = models.CharField("part", max_length=32, unique=True, editable=False)
    title = models.CharField(max_length=60)
    position = models.PositiveSmallIntegerField(validators=between(0, 1000), help_text="Lower comes first.")
    hidden = models.BooleanField(default=False, help_text="The headline and digest.json still hold its mail.")

    class Meta:
        ordering = ["position", "id"]

    def __str__(self) -> str:
        return self.title


class Narration(models.Model):
    """Holds a passage that the synthesis agent wrote. One with no text says that its part gave none."""

    author = models.CharField(max_length=64, help_text="A hash of the model and its skills.")
    section = models.CharField(max_length=16)
    fingerprint = models.CharField(max_length=24, help_text="A hash of the mail that its part rests on.")
    title = models.TextField(default="")
    text = models.TextField(default="")
    cites = models.JSONField(default=list, help_text="Message ids, the main one first.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Narration of {self.section}"


class Visits(models.Model):
    """Records how far the reader has read, in a single row.

    Message ids only grow, so an id stands for all mail up to it.
    """

    last_at = models.DateTimeField(default=timezone.now)
    seen = models.BigIntegerField(default=0)
    seen_last_visit = models.BigIntegerField(default=0)
    seen_before_today = models.BigIntegerField(default=0)
    caught_up = models.BigIntegerField(default=0)
    # What closed by itself is listed from then, which is the last look of an earlier day.
    closed_since = models.DateTimeField(null=True)
    has_reviewed_senders = models.BooleanField(default=False)

    def __str__(self) -> str:
        return "Visits"

    @property
    def read_up_to(self) -> int:
        return max(self.caught_up, self.seen_last_visit)

    @classmethod
    def load(cls) -> "Visits":
        return cls.objects.get_or_create(pk=1)[0]
