import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("mail", "0007_envelopes"),
    ]

    operations = [
        migrations.CreateModel(
            name="Correspondent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        help_text="The canonical address, or a list's <id>.", max_length=330, unique=True
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Contact",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("outgoing", models.BooleanField()),
                ("header_id", models.CharField(help_text="Its Message-ID.", max_length=500)),
                ("in_reply_to", models.CharField(max_length=500)),
                ("subject", models.TextField()),
                ("sender_name", models.TextField()),
                (
                    "is_new",
                    models.BooleanField(
                        default=True, help_text="Verdicts on later mail may not have seen it yet."
                    ),
                ),
                (
                    "envelope",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="contacts",
                        to="mail.envelope",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="contacts",
                        to="mail.message",
                    ),
                ),
                (
                    "correspondent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="contacts",
                        to="people.correspondent",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("outgoing", True)), fields=["at"], name="sent_contacts"),
                    models.Index(condition=models.Q(("is_new", True)), fields=["at"], name="new_contacts"),
                ],
            },
        ),
    ]
