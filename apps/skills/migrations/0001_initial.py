import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Skill",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=64,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[a-z0-9]+(-[a-z0-9]+)*\\Z", "Use lowercase letters, digits and hyphens."
                            )
                        ],
                    ),
                ),
                (
                    "description",
                    models.CharField(help_text="What the skill is for, and when.", max_length=1024),
                ),
                (
                    "instructions",
                    models.TextField(
                        help_text="The model reads this with every batch, so keep it short. An edit applies to new mail."
                    ),
                ),
                ("references", models.JSONField(default=dict, editable=False)),
                ("shipped_fingerprint", models.CharField(blank=True, editable=False, max_length=64)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
    ]
