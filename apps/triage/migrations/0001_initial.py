import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("mail", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Verdict",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="verdict",
                        serialize=False,
                        to="mail.message",
                    ),
                ),
                ("asks", models.BooleanField(default=False)),
                ("surely_action", models.BooleanField(default=False)),
                ("suspicious", models.BooleanField(default=False)),
                ("addresses_an_ai", models.BooleanField(default=False)),
                ("judged_bucket", models.CharField(max_length=8)),
                ("judged_reason", models.TextField()),
                ("category", models.CharField(max_length=64)),
                ("summary", models.TextField()),
                ("importance", models.PositiveSmallIntegerField()),
                ("topics", models.JSONField(default=list)),
                ("deadline", models.DateField(null=True)),
                ("payment", models.JSONField(null=True)),
                ("meeting", models.JSONField(null=True)),
                (
                    "model",
                    models.CharField(
                        blank=True, help_text="Empty while the first verdict stands.", max_length=200
                    ),
                ),
                ("skills_version", models.CharField(blank=True, max_length=16)),
                ("bucket", models.CharField(db_index=True, max_length=8)),
                ("reason", models.TextField()),
                ("decided_by", models.CharField(max_length=16)),
                ("unsure", models.BooleanField(default=False)),
                ("surfaced", models.BooleanField(default=False)),
                ("muted", models.BooleanField(default=False)),
                ("claimed_by_job", models.BigIntegerField(db_index=True, null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("attempted_model", models.CharField(blank=True, max_length=200)),
            ],
        ),
        migrations.CreateModel(
            name="SenderRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "match",
                    models.CharField(
                        choices=[
                            ("address", "The sender's address"),
                            ("list", "The mailing list"),
                            ("domain", "The sender's domain"),
                            ("keyword", "A keyword anywhere in the message"),
                        ],
                        default="address",
                        max_length=16,
                        verbose_name="match on",
                    ),
                ),
                (
                    "pattern",
                    models.CharField(
                        help_text="Such as ana@example.com, news.example.com for a list's id, example.com, or school trip.",
                        max_length=320,
                        verbose_name="which is",
                    ),
                ),
                (
                    "effect",
                    models.CharField(
                        choices=[
                            (
                                "surface",
                                "Always surface: action if it asks for anything, else FYI, never folded away",
                            ),
                            ("mute", "Mute: noise, with a second look if it seems urgent"),
                            ("action", "Always action"),
                            ("fyi", "Always FYI"),
                            ("noise", "Always noise"),
                        ],
                        default="surface",
                        max_length=16,
                        verbose_name="then",
                    ),
                ),
            ],
            options={
                "ordering": ["match", "pattern"],
                "constraints": [
                    models.UniqueConstraint(fields=("match", "pattern"), name="one_rule_a_pattern")
                ],
            },
        ),
    ]
