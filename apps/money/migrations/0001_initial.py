import django.db.models.deletion
from django.db import migrations, models

import apps.money.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("mail", "0010_changes_and_outcomes"),
    ]

    operations = [
        migrations.CreateModel(
            name="PaymentMention",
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
                ("merchant", models.TextField()),
                ("amount", apps.money.models.AmountField(decimal_places=8, max_digits=40)),
                ("currency", models.CharField(max_length=3)),
                ("direction", models.CharField(help_text="Empty if it is unclear.", max_length=8)),
                ("kind", models.CharField(max_length=16)),
                ("due_date", models.DateField(null=True)),
                ("autopay", models.BooleanField(default=False)),
                ("period", models.CharField(default="", max_length=16)),
                ("next_renewal", models.DateField(null=True)),
                ("evidence", models.TextField(default="")),
                ("possible_currencies", models.JSONField(default=list)),
                ("order_number", models.CharField(default="", max_length=64)),
                ("invoice_number", models.CharField(default="", max_length=64)),
                ("receipt_number", models.CharField(default="", max_length=64)),
                ("failed", models.BooleanField(default=False)),
                ("via_bank", models.BooleanField(default=False)),
                ("other_amount", apps.money.models.AmountField(decimal_places=8, max_digits=40, null=True)),
                ("other_currency", models.CharField(default="", max_length=3)),
                ("is_part", models.BooleanField(default=False)),
                ("remaining", apps.money.models.AmountField(decimal_places=8, max_digits=40, null=True)),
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
            name="Subscription",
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
                ("merchant", models.TextField()),
                ("amount", apps.money.models.AmountField(decimal_places=8, max_digits=40)),
                ("currency", models.CharField(max_length=3)),
                ("period", models.CharField(max_length=16)),
                (
                    "previous_amount",
                    apps.money.models.AmountField(decimal_places=8, max_digits=40, null=True),
                ),
                ("last_charged", models.DateField(null=True)),
                ("next_renewal", models.DateField(null=True)),
                ("autopay_on", models.DateField(help_text="After this day it counts as charged.", null=True)),
                ("renewal_after_autopay", models.DateField(null=True)),
                (
                    "ends_on",
                    models.DateField(
                        db_index=True, help_text="After this day it has ended, unless mail comes."
                    ),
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
            name="SubscriptionMessage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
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
                (
                    "subscription",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="money.subscription",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Transaction",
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
                ("merchant", models.TextField()),
                ("amount", apps.money.models.AmountField(decimal_places=8, max_digits=40)),
                ("currency", models.CharField(max_length=3)),
                ("direction", models.CharField(help_text="Empty if it is unclear.", max_length=8)),
                ("kind", models.CharField(max_length=16)),
                ("due_date", models.DateField(null=True)),
                ("autopay", models.BooleanField(default=False)),
                ("period", models.CharField(default="", max_length=16)),
                ("next_renewal", models.DateField(null=True)),
                ("day", models.DateField(db_index=True)),
                ("last_day", models.DateField(help_text="The day of its latest message.")),
                (
                    "paid_in_part",
                    apps.money.models.AmountField(
                        decimal_places=8,
                        default=0,
                        help_text="What other transactions took off this bill's amount.",
                        max_digits=40,
                    ),
                ),
                ("excluded", models.BooleanField(default=False)),
                ("fixed_fields", models.JSONField(default=list)),
                (
                    "first_message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="mail.message"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TransactionMessage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "position",
                    models.PositiveSmallIntegerField(help_text="Which of the message's payments it is."),
                ),
                ("is_bill", models.BooleanField(help_text="This message asks for the money.")),
                ("has_failed", models.BooleanField(help_text="This message says that paying did not work.")),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="mail.message",
                    ),
                ),
                (
                    "transaction",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="money.transaction",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="PaymentFix",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveSmallIntegerField(default=0)),
                ("excluded", models.BooleanField(default=False)),
                ("merchant", models.TextField(default="")),
                (
                    "amount",
                    apps.money.models.AmountField(
                        decimal_places=8,
                        help_text="Of a bill, the whole amount before any part payment.",
                        max_digits=40,
                        null=True,
                    ),
                ),
                ("currency", models.CharField(default="", max_length=3)),
                ("direction", models.CharField(default="", max_length=8)),
                ("kind", models.CharField(default="", max_length=16)),
                ("day", models.DateField(null=True)),
                ("due_date", models.DateField(null=True)),
                ("has_no_due_date", models.BooleanField(default=False)),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="payment_fixes",
                        to="mail.message",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("message", "position"), name="one_fix_a_mention")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="subscription",
            constraint=models.UniqueConstraint(fields=("first_message", "position"), name="one_subscription"),
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=models.Index(fields=["direction"], name="transactions_by_direction"),
        ),
        migrations.AddConstraint(
            model_name="transaction",
            constraint=models.UniqueConstraint(fields=("first_message", "position"), name="one_transaction"),
        ),
    ]
