import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("mail", "0010_changes_and_outcomes"),
    ]

    operations = [
        migrations.CreateModel(
            name="Delivery",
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
                ("shipper", models.TextField(default="")),
                ("carrier", models.TextField(default="")),
                ("tracking", models.TextField(default="")),
                ("order_number", models.TextField(default="")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("shipped", "Shipped"),
                            ("out_for_delivery", "Out For Delivery"),
                            ("ready_for_pickup", "Ready For Pickup"),
                            ("delivered", "Delivered"),
                            ("problem", "Problem"),
                        ],
                        max_length=16,
                    ),
                ),
                ("expected", models.DateField(null=True)),
                ("last_at", models.DateTimeField(db_index=True, help_text="When its latest notice came.")),
                (
                    "first_message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="mail.message"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.CreateModel(
            name="DeliveryMention",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "judge",
                    models.CharField(
                        choices=[
                            ("builtin", "Builtin"),
                            ("model", "Model"),
                            ("rule", "Rule"),
                            ("reader", "Reader"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "position",
                    models.PositiveSmallIntegerField(default=0, help_text="The message's main one is at 0."),
                ),
                (
                    "holds",
                    models.BooleanField(
                        default=False, help_text="Its judge decides, and its message is trusted."
                    ),
                ),
                ("shipper", models.TextField(default="")),
                ("carrier", models.TextField(default="")),
                ("tracking", models.TextField(default="")),
                ("order_number", models.TextField(default="")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("shipped", "Shipped"),
                            ("out_for_delivery", "Out For Delivery"),
                            ("ready_for_pickup", "Ready For Pickup"),
                            ("delivered", "Delivered"),
                            ("problem", "Problem"),
                        ],
                        max_length=16,
                    ),
                ),
                ("expected", models.DateField(null=True)),
                ("was_collected", models.BooleanField(default=False)),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="mail.message",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="DeliveryMessage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "later_status",
                    models.CharField(
                        help_text="The status that replaced this notice's, if any.", max_length=16
                    ),
                ),
                (
                    "delivery",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="schedule.delivery",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="mail.message",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Event",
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
                    "kind",
                    models.CharField(choices=[("meeting", "Meeting"), ("travel", "Travel")], max_length=8),
                ),
                ("title", models.TextField()),
                ("start", models.CharField(max_length=40)),
                ("end", models.CharField(default="", max_length=40)),
                ("location", models.TextField(default="")),
                ("link", models.TextField(default="")),
                ("rsvp", models.BooleanField(default=False)),
                ("cancelled", models.BooleanField(default=False)),
                ("service", models.TextField(default="")),
                ("uid", models.TextField(default="")),
                ("sequence", models.BigIntegerField(default=0)),
                ("stamp", models.TextField(default="")),
                ("zone", models.TextField(default="")),
                ("rule", models.TextField(default="")),
                ("added", models.JSONField(default=list)),
                ("skipped", models.JSONField(default=list)),
                ("occurrence", models.CharField(default="", max_length=40)),
                ("onward", models.BooleanField(default=False)),
                (
                    "name",
                    models.TextField(
                        help_text="Its UID, or else its first message. Calendar keys come from it."
                    ),
                ),
                (
                    "changes",
                    models.JSONField(
                        default=list, help_text="The occurrences that differ from their series."
                    ),
                ),
                ("last_at", models.DateTimeField(help_text="When its latest message came.")),
                (
                    "ends_at",
                    models.DateTimeField(db_index=True, help_text="Null for an endless series.", null=True),
                ),
                (
                    "first_message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="mail.message"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="EventMention",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "judge",
                    models.CharField(
                        choices=[
                            ("builtin", "Builtin"),
                            ("model", "Model"),
                            ("rule", "Rule"),
                            ("reader", "Reader"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "position",
                    models.PositiveSmallIntegerField(default=0, help_text="The message's main one is at 0."),
                ),
                (
                    "holds",
                    models.BooleanField(
                        default=False, help_text="Its judge decides, and its message is trusted."
                    ),
                ),
                (
                    "kind",
                    models.CharField(choices=[("meeting", "Meeting"), ("travel", "Travel")], max_length=8),
                ),
                ("title", models.TextField()),
                ("start", models.CharField(max_length=40)),
                ("end", models.CharField(default="", max_length=40)),
                ("location", models.TextField(default="")),
                ("link", models.TextField(default="")),
                ("rsvp", models.BooleanField(default=False)),
                ("cancelled", models.BooleanField(default=False)),
                ("service", models.TextField(default="")),
                ("uid", models.TextField(default="")),
                ("sequence", models.BigIntegerField(default=0)),
                ("stamp", models.TextField(default="")),
                ("zone", models.TextField(default="")),
                ("rule", models.TextField(default="")),
                ("added", models.JSONField(default=list)),
                ("skipped", models.JSONField(default=list)),
                ("occurrence", models.CharField(default="", max_length=40)),
                ("onward", models.BooleanField(default=False)),
                ("moved", models.BooleanField(default=False)),
                ("moved_from", models.CharField(default="", max_length=40)),
                ("evidence", models.TextField(default="")),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="mail.message",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="EventMessage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("rsvp", models.BooleanField(default=False)),
                (
                    "outcome",
                    models.CharField(
                        choices=[("updated", "Updated"), ("moved", "Moved"), ("cancelled", "Cancelled")],
                        help_text="What later mail made of its plan.",
                        max_length=16,
                    ),
                ),
                (
                    "ends_at",
                    models.DateTimeField(help_text="When the occasion that it names is over.", null=True),
                ),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="schedule.event",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="mail.message",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(fields=("first_message", "position"), name="one_delivery"),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(fields=("first_message", "position"), name="one_event"),
        ),
    ]
