"""Defines the models for events and parcel deliveries, and for their mentions in messages."""

from typing import Any

from django.db import models

from apps.joins.models import JoinedRow, Member, Mention
from apps.schedule.meeting import Meeting


class Kind(models.TextChoices):
    MEETING = "meeting"
    TRAVEL = "travel"


class MeetingFields(models.Model):
    """Holds the fields that `Meeting` explains.

    A time is text, since it keeps its offset or is a bare date.
    """

    kind = models.CharField(max_length=8, choices=Kind)
    title = models.TextField()
    start = models.CharField(max_length=40)
    end = models.CharField(max_length=40, default="")
    location = models.TextField(default="")
    link = models.TextField(default="")
    rsvp = models.BooleanField(default=False)
    cancelled = models.BooleanField(default=False)
    service = models.TextField(default="")
    uid = models.TextField(default="")
    sequence = models.BigIntegerField(default=0)
    stamp = models.TextField(default="")
    zone = models.TextField(default="")
    rule = models.TextField(default="")
    added = models.JSONField(default=list)
    skipped = models.JSONField(default=list)
    occurrence = models.CharField(max_length=40, default="")
    onward = models.BooleanField(default=False)

    class Meta:
        abstract = True

    @classmethod
    def columns_for(cls, meeting: Meeting) -> dict[str, Any]:
        values = vars(meeting)
        return {f.name: values[f.name] for f in cls._meta.fields if values.get(f.name) is not None}

    def as_meeting(self) -> Meeting:
        given = {name: value for name, value in vars(self).items() if value != ""}
        return Meeting.model_validate({"title": "", **given})


class EventMention(Mention, MeetingFields):
    """Holds a meeting, a changed occurrence of a series or a leg of a journey, as one message tells of it."""

    moved = models.BooleanField(default=False)
    moved_from = models.CharField(max_length=40, default="")
    evidence = models.TextField(default="")

    def __str__(self) -> str:
        return f"{self.kind} in message {self.message_id}"


class Event(JoinedRow, MeetingFields):
    """Holds a meeting, series or journey as its latest update leaves it."""

    name = models.TextField(help_text="Its UID, or else its first message. Calendar keys come from it.")
    changes = models.JSONField(default=list, help_text="The occurrences that differ from their series.")
    last_at = models.DateTimeField(help_text="When its latest message came.")
    ends_at = models.DateTimeField(null=True, db_index=True, help_text="Null for an endless series.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first_message", "position"], name="one_event")]

    def __str__(self) -> str:
        return f"Event {self.pk}"


class EventMessage(Member):
    class Outcome(models.TextChoices):
        UPDATED = "updated"
        MOVED = "moved"
        CANCELLED = "cancelled"

    event = models.ForeignKey(Event, models.CASCADE, related_name="members")
    rsvp = models.BooleanField(default=False)
    outcome = models.CharField(max_length=16, choices=Outcome, help_text="What later mail made of its plan.")
    ends_at = models.DateTimeField(null=True, help_text="When the occasion that it names is over.")

    def __str__(self) -> str:
        return f"Message {self.message_id} of event {self.event_id}"


class ParcelFields(models.Model):
    class Status(models.TextChoices):
        SHIPPED = "shipped"
        OUT_FOR_DELIVERY = "out_for_delivery"
        READY_FOR_PICKUP = "ready_for_pickup"
        DELIVERED = "delivered"
        PROBLEM = "problem"

    shipper = models.TextField(default="")
    carrier = models.TextField(default="")
    tracking = models.TextField(default="")
    order_number = models.TextField(default="")
    status = models.CharField(max_length=16, choices=Status)
    expected = models.DateField(null=True)

    class Meta:
        abstract = True


class DeliveryMention(Mention, ParcelFields):
    was_collected = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Parcel in message {self.message_id}"


class Delivery(JoinedRow, ParcelFields):
    last_at = models.DateTimeField(db_index=True, help_text="When its latest notice came.")

    class Meta:
        verbose_name_plural = "deliveries"
        constraints = [models.UniqueConstraint(fields=["first_message", "position"], name="one_delivery")]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"


class DeliveryMessage(Member):
    delivery = models.ForeignKey(Delivery, models.CASCADE, related_name="members")
    later_status = models.CharField(
        max_length=16, help_text="The status that replaced this notice's, if any."
    )

    def __str__(self) -> str:
        return f"Message {self.message_id} of delivery {self.delivery_id}"
