"""Defines the model for the headlines found in newsletters."""

from django.db import models

from apps.mail.models import Message


class Headline(models.Model):
    message = models.ForeignKey(Message, models.CASCADE, related_name="headlines")
    title = models.TextField()
    link = models.TextField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Headline in message {self.message_id}"
