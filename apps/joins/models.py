"""Defines the abstract models for mentions and the rows joined from them, and the table of lookup keys.

A mention is a fact found in one message. A joined row, such as a transaction, is built from several messages.
"""

from typing import Any

from django.db import models

from apps.mail.models import Message


class Judge(models.TextChoices):
    BUILTIN = "builtin"
    MODEL = "model"
    RULE = "rule"
    READER = "reader"


class Mention(models.Model):
    """Holds what one judge found in one message."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="%(class)ss")
    judge = models.CharField(max_length=8, choices=Judge)
    position = models.PositiveSmallIntegerField(default=0, help_text="The message's main one is at 0.")
    holds = models.BooleanField(default=False, help_text="Its judge decides, and its message is trusted.")

    class Meta:
        abstract = True


class JoinedRow(models.Model):
    """Holds one thing that several messages may speak of. It keeps its id as long as its first message."""

    first_message = models.ForeignKey(Message, models.CASCADE, related_name="+")
    position = models.PositiveSmallIntegerField(default=0, help_text="One message may begin several.")
    members: Any  # This is the related name of its Member rows.

    class Meta:
        abstract = True

    def inherit(self, stored: Any) -> None:
        """Takes from the stored row whatever the mail does not determine."""


class Member(models.Model):
    """Links a message to a joined row."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="%(class)ss")

    class Meta:
        abstract = True


class JoinKey(models.Model):
    """Holds a hashed key that a message offers, or negated, one that it seeks."""

    stage = models.CharField(max_length=16)
    # It is no foreign key, because it must lead to a deleted message's neighbours.
    message_id = models.BigIntegerField()
    number = models.BigIntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["message_id", "stage"], name="join_keys_by_message"),
            models.Index(fields=["number", "message_id"], name="join_keys_by_number"),
        ]

    def __str__(self) -> str:
        return f"{self.stage} {self.number}"
