from django.db import models
from django.utils import timezone

from apps.mail.models import Message


class Section(models.Model):
    """A part of the briefing, as the reader wants it shown."""

    key = models.CharField("part", max_length=32, unique=True, editable=False)
    title = models.CharField(max_length=60)
    position = models.PositiveSmallIntegerField(help_text="Lower comes first.")
    hidden = models.BooleanField(default=False, help_text="The headline and digest.json still hold its mail.")

    class Meta:
        ordering = ["position", "id"]

    def __str__(self) -> str:
        return self.title


class Mark(models.Model):
    """What the reader said of an item. It is of one message, so a new request opens its thread again."""

    class State(models.TextChoices):
        DONE = "done"
        SNOOZED = "snoozed"
        OPEN = "open"  # although it would close by itself

    class Loop(models.TextChoices):
        RECEIVED = "received"
        WAITING = "waiting"
        PROMISED = "promised"

    message = models.ForeignKey(Message, models.CASCADE, related_name="marks")
    loop = models.CharField(max_length=16, choices=Loop, default=Loop.RECEIVED)
    state = models.CharField(max_length=16, choices=State)
    until = models.DateTimeField(null=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "loop"], name="one_mark_a_loop")]
        indexes = [models.Index(fields=["state", "loop", "message"], name="marks_by_state")]

    def __str__(self) -> str:
        return self.state
