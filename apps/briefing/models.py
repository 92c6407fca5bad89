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
