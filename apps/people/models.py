"""Defines the models for correspondents and for each message exchanged with them."""

from django.db import models

from apps.mail.models import Envelope, Message


class Correspondent(models.Model):
    """Holds an address or a mailing list that writes to the reader, or that they write to."""

    key = models.CharField(max_length=330, unique=True, help_text="The canonical address, or a list's <id>.")

    def __str__(self) -> str:
        return self.key


class Contact(models.Model):
    """Records one message to or from a correspondent.

    It is dated, so that history can be read as of any moment.
    """

    correspondent = models.ForeignKey(Correspondent, models.CASCADE, related_name="contacts")
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="contacts")
    envelope = models.ForeignKey(Envelope, models.CASCADE, null=True, related_name="contacts")
    at = models.DateTimeField()
    outgoing = models.BooleanField()
    header_id = models.CharField(max_length=500, help_text="Its Message-ID.")
    in_reply_to = models.CharField(max_length=500)
    subject = models.TextField()
    sender_name = models.TextField()
    is_new = models.BooleanField(default=True, help_text="Verdicts on later mail may not have seen it yet.")

    class Meta:
        indexes = [
            models.Index(fields=["at"], condition=models.Q(outgoing=True), name="sent_contacts"),
            models.Index(fields=["at"], condition=models.Q(is_new=True), name="new_contacts"),
        ]

    def __str__(self) -> str:
        return f"Contact {self.pk}"
