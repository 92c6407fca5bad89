import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Preferences",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "addresses",
                    models.TextField(
                        blank=True,
                        help_text="One a line. Mail from these is yours, not mail to read.",
                        verbose_name="your addresses",
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(
                        blank=True,
                        help_text="Such as Europe/Berlin. Empty means this machine's zone.",
                        max_length=64,
                    ),
                ),
                (
                    "currency",
                    models.CharField(
                        default="USD",
                        help_text="Settles what a bare $ or kr means.",
                        max_length=3,
                        verbose_name="home currency",
                    ),
                ),
                (
                    "interests",
                    models.TextField(
                        blank=True, help_text="One a line. The radar looks for them in newsletters."
                    ),
                ),
                (
                    "window_days",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="Empty means since the 15th of the previous month.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="days of mail",
                    ),
                ),
                (
                    "slots",
                    models.PositiveSmallIntegerField(
                        default=3,
                        help_text="How many syncs and model calls may run at once, across all workers.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(16),
                        ],
                    ),
                ),
                (
                    "model_minutes",
                    models.PositiveSmallIntegerField(
                        default=10,
                        help_text="How long a background run lets the model judge before it publishes. Another run goes on.",
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "preferences",
            },
        ),
    ]
