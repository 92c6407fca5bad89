import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("mail", "0006_sent_mail_index"),
    ]

    operations = [
        migrations.AddField(
            model_name="source",
            name="history_since",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.CreateModel(
            name="Envelope",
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
                ("sender", models.TextField()),
                ("sender_email", models.CharField(db_index=True, max_length=320)),
                ("to", models.JSONField(default=list)),
                ("cc", models.JSONField(default=list)),
                ("subject", models.TextField()),
                ("received_at", models.DateTimeField(db_index=True)),
                (
                    "outgoing",
                    models.BooleanField(default=False, help_text="The reader wrote it to someone else."),
                ),
                ("headers", models.JSONField(default=dict)),
                ("in_sent_folder", models.BooleanField(default=False)),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="envelopes",
                        to="mail.source",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
