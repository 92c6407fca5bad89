"""Defines the models for open items (requests, awaited replies, promises) and the reader's marks on them."""

from datetime import datetime

from django.db import models
from django.utils import timezone

from apps.joins.models import JoinedRow
from apps.mail.models import Message

# Among items with no deadline, this is the whole order.
STATIC_RANK = ("-flagged", "-importance", "-last_at", "-lead")


class Loop(models.TextChoices):
    RECEIVED = "received"
    WAITING = "waiting"
    PROMISED = "promised"


class Closed(models.TextChoices):
    DONE = "done"
    ANSWERED = "answered"
    PAID = "paid"
    EXPIRED = "expired"


class Mark(models.Model):
    """Holds what the reader said of an item. It is of one message, so a new request reopens its thread."""

    class State(models.TextChoices):
        DONE = "done"
        SNOOZED = "snoozed"
        OPEN = "open"  # It stays open although it would close by itself.

    message = models.ForeignKey(Message, models.CASCADE, related_name="marks")
    loop = models.CharField(max_length=16, choices=Loop, default=Loop.RECEIVED)
    state = models.CharField(max_length=16, choices=State)
    until = models.DateTimeField(null=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "loop"], name="one_mark_for_a_loop")]
        indexes = [models.Index(fields=["state", "loop", "message"], name="marks_by_state_and_loop")]

    def __str__(self) -> str:
        return self.state


class OpenState(models.Model):
    """Says whether something is open. It holds times, so no row need change as the clock goes on."""

    closed = models.CharField(max_length=8, choices=Closed, default="")
    closed_because = models.TextField(default="", help_text="Why it closed, or why it will lapse.")
    lapses_at = models.DateTimeField(null=True)
    wakes_at = models.DateTimeField(null=True, help_text="It is snoozed until then.")
    changed_by = models.BigIntegerField(null=True, help_text="This message closed or extended it.")

    class Meta:
        abstract = True


def state_at(now: datetime, closed: str, lapses_at: datetime | None, wakes_at: datetime | None) -> str | None:
    """Returns how something with this standing is closed at that time, or None if it is open."""
    if closed or (lapses_at and lapses_at < now):
        return closed or Closed.EXPIRED.value
    return Mark.State.SNOOZED.value if wakes_at and wakes_at > now else None


class OpenItem(JoinedRow, OpenState):
    """Holds one matter: what is asked of the reader, what they wait for or what they promised."""

    loop = models.CharField(max_length=16, choices=Loop)
    lead = models.ForeignKey(Message, models.CASCADE, related_name="+", help_text="Its card quotes this one.")
    last_at = models.DateTimeField(help_text="When the lead came.")
    note = models.TextField(default="", help_text="What its card must add to the lead's words.")
    due = models.DateField(null=True)
    last_due = models.DateField(null=True, help_text="The latest deadline, where it has several.")
    importance = models.PositiveSmallIntegerField(default=0)
    surfaced = models.BooleanField(default=False)
    flagged = models.BooleanField(default=False)
    ages = models.BooleanField(default=False)
    closed_by_reader = models.BooleanField(default=False)
    # Only these two depend on when reconcile ran.
    shown_at = models.DateTimeField(help_text="When its latest request was first shown.")
    closed_at = models.DateTimeField(null=True, db_index=True, help_text="It is listed as closed from then.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first_message", "position"], name="one_item")]
        # With these, a page finds its first cards and counts the others without reading their rows.
        indexes = [
            models.Index(fields=["closed", "loop", "due", "surfaced", *STATIC_RANK], name="items_by_rank"),
            models.Index(
                fields=["closed", "loop", "wakes_at", "lapses_at", "last_at", "ages", "shown_at", "last_due"],
                name="items_by_age",
            ),
        ]

    def __str__(self) -> str:
        return f"Item {self.pk}"

    def inherit(self, stored: "OpenItem") -> None:
        now = self.shown_at
        if self.last_at <= stored.last_at:
            self.shown_at = stored.shown_at
        if (self.closed, self.lapses_at) == (stored.closed, stored.lapses_at):
            self.closed_at = stored.closed_at
        elif self.closed_at and not (stored.closed_at and stored.closed_at <= now):
            # The mail that closes it may have been read late, and the reader must still be told.
            self.closed_at = max(self.closed_at, now)


class ItemMessage(OpenState):
    """Links an item to a received message: one of its requests, or news that goes on its card."""

    message = models.OneToOneField(Message, models.CASCADE, related_name="item_message")
    item = models.ForeignKey(OpenItem, models.CASCADE, related_name="members")
    is_request = models.BooleanField(default=True)
    repeats = models.BigIntegerField(null=True, db_index=True, help_text="Copies of a request share this.")
    expired_at = models.DateTimeField(null=True, db_index=True)

    def __str__(self) -> str:
        return f"Message {self.message_id} of item {self.item_id}"


class Reconciliation(models.Model):
    """Records the version, time zone and clock that the joined rows were made with. There is one row."""

    version = models.PositiveSmallIntegerField(default=0)
    zone = models.CharField(max_length=64, default="UTC")
    until = models.DateTimeField(null=True, help_text="The clock of the past day that is being replayed.")

    def __str__(self) -> str:
        return "Reconciliation"

    @classmethod
    def load(cls) -> "Reconciliation":
        return cls.objects.get_or_create(pk=1)[0]
