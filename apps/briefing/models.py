from django.db import models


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


class Narration(models.Model):
    """A passage that the synthesis agent wrote. One with no text says that its part gave none."""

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
