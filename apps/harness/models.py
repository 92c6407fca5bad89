"""Defines the Django models for LLM settings and usage, agents' settings, transcripts and approvals."""

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from apps.core.models import between
from apps.core.secrets import SecretHolder
from apps.runs.models import Run
from apps.skills.models import Skill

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
        default=8192, validators=between(4096, 10_000_000), help_text="Batches are sized to fit this."
    )
    timeout_seconds = models.PositiveIntegerField(
        default=300, validators=between(1, 3600), help_text="How long to wait for one reply."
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

    @property
    def is_on_ollama(self) -> bool:
        return self.litellm_id.startswith(("ollama/", "ollama_chat/"))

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


class Usage(models.Model):
    """Records what one model was used for on one of the reader's days. It outlasts the runs."""

    day = models.DateField()
    alias = models.CharField(max_length=200)
    tokens = models.PositiveBigIntegerField(default=0)
    dollars = models.FloatField(default=0)
    not_before = models.DateTimeField(null=True, help_text="What its server last said in Retry-After.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "alias"], name="one_usage_a_day_and_model")]

    def __str__(self) -> str:
        return f"{self.alias} on {self.day}"


class AgentModel(models.Model):
    """Gives one agent a model other than the default."""

    agent = models.CharField(max_length=64, unique=True)
    model = models.ForeignKey(LanguageModel, models.CASCADE)

    class Meta:
        verbose_name = "agent's own model"
        verbose_name_plural = "agents' own models"

    def __str__(self) -> str:
        return f"{self.agent}: {self.model}"


class AgentSkill(models.Model):
    """Names a skill that the reader attached to an agent."""

    agent = models.CharField(max_length=64)
    skill = models.ForeignKey(Skill, models.CASCADE)

    class Meta:
        ordering = ["id"]
        verbose_name = "agent that follows it"
        verbose_name_plural = "agents that follow it"
        constraints = [models.UniqueConstraint(fields=["agent", "skill"], name="one_skill_once_an_agent")]

    def __str__(self) -> str:
        return self.agent


class Transcript(models.Model):
    """Holds an agent's conversation. It holds mail text, so it is kept apart from the events."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="transcripts")
    agent = models.CharField(max_length=64)
    messages = models.JSONField(default=list)
    tokens = models.PositiveIntegerField(default=0)
    # From its first pause to its end, these hold its work's id and its sandbox's files in base64.
    paused_work = models.CharField(max_length=64, blank=True, default="")
    paused_files = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Transcript {self.pk}"


class Approval(models.Model):
    """Holds one tool call that waits for the reader, exactly as the model made it."""

    class State(models.TextChoices):
        PENDING = "pending"
        APPROVED = "approved"
        REFUSED = "refused"
        USED = "used"

    transcript = models.ForeignKey(Transcript, models.CASCADE, related_name="approvals")
    # We count the calls ourselves, since a model may give two calls one id.
    call_number = models.PositiveIntegerField()
    tool = models.CharField(max_length=64)
    arguments = models.TextField()
    preview = models.TextField(blank=True, default="")
    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    failure = models.TextField(default="", help_text="Why an approved call did not work.")
    is_renewed = models.BooleanField(default=False, help_text="What it changes was changed meanwhile.")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["transcript", "call_number"], name="one_approval_a_call")
        ]

    def __str__(self) -> str:
        return f"Approval {self.pk}"

    @property
    def outcome(self) -> str:
        """Says in our own words what became of it, since the model may say otherwise."""
        if self.failure:
            return f"You approved this, but it was not done. {self.failure}"
        outcomes: dict[str, str] = {
            self.State.PENDING: "You did not decide on this, so nothing was changed.",
            self.State.APPROVED: "You approved this, and it has not been done yet.",
            self.State.REFUSED: "You refused this, so nothing was changed.",
            self.State.USED: "You approved this, and it was done.",
        }
        return outcomes[self.state]
