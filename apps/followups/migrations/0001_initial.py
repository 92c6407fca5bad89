import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("mail", "0010_changes_and_outcomes"),
    ]

    operations = [
        migrations.CreateModel(
            name="Reconciliation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveSmallIntegerField(default=0)),
                ("zone", models.CharField(default="UTC", max_length=64)),
                (
                    "until",
                    models.DateTimeField(
                        help_text="The clock of the past day that is being replayed.", null=True
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OpenItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "position",
                    models.PositiveSmallIntegerField(default=0, help_text="One message may begin several."),
                ),
                (
                    "closed",
                    models.CharField(
                        choices=[
                            ("done", "Done"),
                            ("answered", "Answered"),
                            ("paid", "Paid"),
                            ("expired", "Expired"),
                        ],
                        default="",
                        max_length=8,
                    ),
                ),
                (
                    "closed_because",
                    models.TextField(default="", help_text="Why it closed, or why it will lapse."),
                ),
                ("lapses_at", models.DateTimeField(null=True)),
                ("wakes_at", models.DateTimeField(help_text="It is snoozed until then.", null=True)),
                (
                    "changed_by",
                    models.BigIntegerField(help_text="This message closed or extended it.", null=True),
                ),
                (
                    "loop",
                    models.CharField(
                        choices=[("received", "Received"), ("waiting", "Waiting"), ("promised", "Promised")],
                        max_length=16,
                    ),
                ),
                ("last_at", models.DateTimeField(help_text="When the lead came.")),
                (
                    "note",
                    models.TextField(default="", help_text="What its card must add to the lead's words."),
                ),
                ("due", models.DateField(null=True)),
                (
                    "last_due",
                    models.DateField(help_text="The latest deadline, where it has several.", null=True),
                ),
                ("importance", models.PositiveSmallIntegerField(default=0)),
                ("surfaced", models.BooleanField(default=False)),
                ("flagged", models.BooleanField(default=False)),
                ("ages", models.BooleanField(default=False)),
                ("closed_by_reader", models.BooleanField(default=False)),
                ("shown_at", models.DateTimeField(help_text="When its latest request was first shown.")),
                (
                    "closed_at",
                    models.DateTimeField(
                        db_index=True, help_text="It is listed as closed from then.", null=True
                    ),
                ),
                (
                    "first_message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="mail.message"
                    ),
                ),
                (
                    "lead",
                    models.ForeignKey(
                        help_text="Its card quotes this one.",
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="mail.message",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ItemMessage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "closed",
                    models.CharField(
                        choices=[
                            ("done", "Done"),
                            ("answered", "Answered"),
                            ("paid", "Paid"),
                            ("expired", "Expired"),
                        ],
                        default="",
                        max_length=8,
                    ),
                ),
                (
                    "closed_because",
                    models.TextField(default="", help_text="Why it closed, or why it will lapse."),
                ),
                ("lapses_at", models.DateTimeField(null=True)),
                ("wakes_at", models.DateTimeField(help_text="It is snoozed until then.", null=True)),
                (
                    "changed_by",
                    models.BigIntegerField(help_text="This message closed or extended it.", null=True),
                ),
                ("is_request", models.BooleanField(default=True)),
                (
                    "repeats",
                    models.BigIntegerField(
                        db_index=True, help_text="Copies of a request share this.", null=True
                    ),
                ),
                ("expired_at", models.DateTimeField(db_index=True, null=True)),
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="item_message",
                        to="mail.message",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="followups.openitem",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Mark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "loop",
                    models.CharField(
                        choices=[("received", "Received"), ("waiting", "Waiting"), ("promised", "Promised")],
                        default="received",
                        max_length=16,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("done", "Done"), ("snoozed", "Snoozed"), ("open", "Open")], max_length=16
                    ),
                ),
                ("until", models.DateTimeField(null=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="marks", to="mail.message"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["state", "loop", "message"], name="marks_by_state_and_loop")
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("message", "loop"), name="one_mark_for_a_loop")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="openitem",
            index=models.Index(
                fields=["closed", "loop", "due", "surfaced", "-flagged", "-importance", "-last_at", "-lead"],
                name="items_by_rank",
            ),
        ),
        migrations.AddIndex(
            model_name="openitem",
            index=models.Index(
                fields=["closed", "loop", "wakes_at", "lapses_at", "last_at", "ages", "shown_at", "last_due"],
                name="items_by_age",
            ),
        ),
        migrations.AddConstraint(
            model_name="openitem",
            constraint=models.UniqueConstraint(fields=("first_message", "position"), name="one_item"),
        ),
    ]
