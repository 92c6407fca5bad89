from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("briefing", "0004_sync_times"),
    ]

    operations = [
        migrations.CreateModel(
            name="Narration",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.CharField(help_text="A hash of the model and its skills.", max_length=64)),
                ("section", models.CharField(max_length=16)),
                (
                    "fingerprint",
                    models.CharField(help_text="A hash of the mail that its part rests on.", max_length=24),
                ),
                ("title", models.TextField(default="")),
                ("text", models.TextField(default="")),
                ("cites", models.JSONField(default=list, help_text="Message ids, the main one first.")),
            ],
            options={
                "ordering": ["id"],
            },
        ),
    ]
