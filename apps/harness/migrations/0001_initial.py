import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("runs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="LanguageModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("encrypted_secret", models.TextField(blank=True, editable=False)),
                (
                    "secret_variable",
                    models.CharField(
                        blank=True,
                        help_text="The name of an environment variable to read it from, so that it is not stored.",
                        max_length=200,
                        verbose_name="or its variable",
                    ),
                ),
                (
                    "alias",
                    models.CharField(
                        error_messages={"unique": "A model has that alias already; choose another."},
                        max_length=64,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[\\w.:-]+\\Z", "An alias is letters, digits, dots and hyphens."
                            )
                        ],
                    ),
                ),
                (
                    "litellm_id",
                    models.CharField(
                        help_text="Such as ollama_chat/qwen3:8b. With a hosted model, your mail goes to its provider.",
                        max_length=200,
                        verbose_name="litellm id",
                    ),
                ),
                (
                    "api_base",
                    models.CharField(
                        blank=True,
                        help_text="Empty means the provider's.",
                        max_length=500,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\Ahttps?://[^\\s/@?]+(/[^\\s?]*)?\\Z",
                                "Write the model's address like http://127.0.0.1:11434, with no password or key in it.",
                            )
                        ],
                        verbose_name="address",
                    ),
                ),
                ("is_default", models.BooleanField(default=False, verbose_name="default")),
                (
                    "context_tokens",
                    models.PositiveIntegerField(
                        default=8192,
                        help_text="Batches are sized to fit this.",
                        validators=[django.core.validators.MinValueValidator(4096)],
                    ),
                ),
                (
                    "timeout_seconds",
                    models.PositiveIntegerField(
                        default=300,
                        help_text="How long to wait for one reply.",
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "offer_tools",
                    models.BooleanField(
                        default=True,
                        help_text="Turn off for a model that accepts tools but uses them badly. A refusal is noticed anyway.",
                    ),
                ),
            ],
            options={
                "verbose_name": "model",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="AgentModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("agent", models.CharField(max_length=64, unique=True)),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="harness.languagemodel"
                    ),
                ),
            ],
            options={
                "verbose_name": "agent's own model",
                "verbose_name_plural": "agents' own models",
            },
        ),
        migrations.CreateModel(
            name="Transcript",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("agent", models.CharField(max_length=64)),
                ("messages", models.JSONField(default=list)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="transcripts", to="runs.run"
                    ),
                ),
            ],
        ),
    ]
