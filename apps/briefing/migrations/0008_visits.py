import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("briefing", "0007_marks_have_moved"),
    ]

    operations = [
        migrations.CreateModel(
            name="Visits",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("last_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("seen", models.BigIntegerField(default=0)),
                ("seen_last_visit", models.BigIntegerField(default=0)),
                ("seen_before_today", models.BigIntegerField(default=0)),
                ("caught_up", models.BigIntegerField(default=0)),
                ("closed_since", models.DateTimeField(null=True)),
                ("has_reviewed_senders", models.BooleanField(default=False)),
            ],
        ),
    ]
