from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator, RegexValidator
from django.db import models

from apps.core.secrets import SecretHolder
from apps.runs.models import Run

API_BASE = RegexValidator(
    r"\Ahttps?://[^\s/@?]+(/[^\s?]*)?\Z",
    "Write the model's address like http://127.0.0.1:11434, with no password or key in it.",
)


class LanguageModel(SecretHolder):
    alias = models.CharField(
        max_length=64,
        unique=True,
        validators=[RegexValidator(r"\A[\w.:-]+\Z", "An alias is letters, digits, dots and hyphens.")],
        error_messages={"unique": "A model has that alias already; choose another."},
    )
    litellm_id = models.CharField(
        "litellm id",
        max_length=200,
        help_text="Such as ollama_chat/qwen3:8b. With a hosted model, your mail goes to its provider.",
    )
    api_base = models.CharField(
        "address", max_length=500, blank=True, validators=[API_BASE], help_text="Empty means the provider's."
    )
    is_default = models.BooleanField("default", default=False)
    context_tokens = models.PositiveIntegerField(
        default=8192, validators=[MinValueValidator(4096)], help_text="Batches are sized to fit this."
    )
    timeout_seconds = models.PositiveIntegerField(
        default=300, validators=[MinValueValidator(1)], help_text="How long to wait for one reply."
    )
    offer_tools = models.BooleanField(
        default=True,
        help_text="Turn off for a model that accepts tools but uses them badly. A refusal is noticed anyway.",
    )

    class Meta:
        ordering = ["id"]
        verbose_name = "model"

    def __str__(self) -> str:
        return self.alias

    def save(self, *args: object, **kwargs: object) -> None:
        others = LanguageModel.objects.exclude(pk=self.pk)
        if self.is_default:
            others.update(is_default=False)
        elif not self.pk and not others.exists():
            self.is_default = True
        super().save(*args, **kwargs)  # type: ignore[arg-type]

    def clean(self) -> None:
        if any(character.isspace() for character in self.litellm_id):
            raise ValidationError({"litellm_id": "A litellm id has no spaces; it looks like provider/model."})


class AgentModel(models.Model):
    """Gives one agent a model other than the default."""

    agent = models.CharField(max_length=64, unique=True)
    model = models.ForeignKey(LanguageModel, models.CASCADE)

    class Meta:
        verbose_name = "agent's own model"
        verbose_name_plural = "agents' own models"

    def __str__(self) -> str:
        return f"{self.agent}: {self.model}"


class Transcript(models.Model):
    """An agent's conversation. It holds mail text, so it is kept apart from the events."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="transcripts")
    agent = models.CharField(max_length=64)
    messages = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Transcript {self.pk}"
