import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("identity", models.CharField(max_length=64, unique=True)),
                ("message_id", models.CharField(blank=True, db_index=True, max_length=500)),
                ("references", models.JSONField(default=list)),
                ("thread", models.CharField(db_index=True, max_length=16)),
                ("sender", models.TextField()),
                ("sender_email", models.CharField(db_index=True, max_length=320)),
                ("to", models.JSONField(default=list)),
                ("cc", models.JSONField(default=list)),
                ("subject", models.TextField()),
                ("received_at", models.DateTimeField(db_index=True)),
                ("sent_at", models.DateTimeField()),
                (
                    "outgoing",
                    models.BooleanField(default=False, help_text="The reader wrote it to someone else."),
                ),
                ("headers", models.JSONField(default=dict)),
                ("text", models.TextField(help_text="What the sender wrote, without quoted history.")),
                ("quoted", models.TextField()),
                ("links", models.JSONField(default=list)),
                ("calendar", models.TextField()),
                ("left_out", models.TextField(help_text="What could not be read, as a sentence.")),
            ],
        ),
        migrations.CreateModel(
            name="Source",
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
                    "name",
                    models.CharField(
                        error_messages={
                            "unique": "A source has that name already; choose another, or remove it first."
                        },
                        max_length=200,
                        unique=True,
                    ),
                ),
                ("kind", models.CharField(editable=False, max_length=32)),
                (
                    "target",
                    models.CharField(
                        help_text="An address at Gmail, iCloud, Fastmail or Yahoo; imaps://user@host:993; or a path to mail.",
                        max_length=2000,
                    ),
                ),
                ("options", models.JSONField(blank=True, default=dict)),
                ("enabled", models.BooleanField(default=True)),
                ("cursor", models.JSONField(default=dict, editable=False)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Copy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("remote_key", models.CharField(max_length=1000)),
                ("in_sent_folder", models.BooleanField(default=False)),
                ("flags", models.JSONField(default=list)),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="copies", to="mail.message"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="copies", to="mail.source"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["message", "source"], name="copies_by_message_and_source")],
                "constraints": [
                    models.UniqueConstraint(fields=("source", "remote_key"), name="one_copy_a_remote_key")
                ],
            },
        ),
    ]
