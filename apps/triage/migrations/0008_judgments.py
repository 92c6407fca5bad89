import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("mail", "0010_changes_and_outcomes"),
        ("triage", "0007_judge_versions"),
    ]

    operations = [
        migrations.CreateModel(
            name="QueuedMessage",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="queued",
                        serialize=False,
                        to="mail.message",
                    ),
                ),
                ("claimed_by_job", models.BigIntegerField(db_index=True, null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("attempted_model", models.CharField(blank=True, max_length=200)),
            ],
        ),
        migrations.CreateModel(
            name="Traits",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="traits",
                        serialize=False,
                        to="mail.message",
                    ),
                ),
                ("asks", models.BooleanField(default=False)),
                ("surely_action", models.BooleanField(default=False)),
                ("suspicion", models.TextField(default="")),
                ("addresses_an_ai", models.BooleanField(default=False)),
                ("known_sender", models.BooleanField(default=False)),
                (
                    "relation",
                    models.CharField(
                        default="", help_text="A hash of the history that it saw.", max_length=16
                    ),
                ),
                ("request", models.TextField(default="", help_text="The sentence that asks most clearly.")),
                (
                    "machine",
                    models.CharField(
                        default="", help_text="A hash of the program that wrote it.", max_length=16
                    ),
                ),
                ("is_for_reader", models.BooleanField(default=False, help_text="Nobody else can do it.")),
                ("is_offer", models.BooleanField(default=False, help_text="It lapses at its deadline.")),
                (
                    "asks_for_work",
                    models.BooleanField(default=False, help_text="What it asks for outlasts any meeting."),
                ),
                (
                    "occasion",
                    models.DateField(help_text="The last day of what it invites the reader to.", null=True),
                ),
                (
                    "update",
                    models.CharField(
                        choices=[
                            ("withdrawn", "It takes a request back"),
                            ("handled", "Its writer has dealt with a request"),
                            ("extended", "It gives a request a new deadline"),
                            ("renewed", "It says that a request stands after all"),
                        ],
                        default="",
                        max_length=16,
                    ),
                ),
                (
                    "update_about",
                    models.TextField(default="", help_text="The words that say which request, if any do."),
                ),
                ("new_deadline", models.DateField(null=True)),
            ],
            options={
                "verbose_name_plural": "traits",
            },
        ),
        migrations.AddField(
            model_name="ownwords",
            name="delivery",
            field=models.TextField(default="", help_text="It hands something over, or says that it is done."),
        ),
        migrations.AddField(
            model_name="ownwords",
            name="is_answer",
            field=models.BooleanField(default=False, help_text="It neither asks, promises nor puts off."),
        ),
        migrations.AddField(
            model_name="ownwords",
            name="withdraws",
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name="Judgment",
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
                ("model", models.CharField(blank=True, default="", max_length=200)),
                (
                    "version",
                    models.CharField(
                        default="",
                        help_text="Of the classifier and the reader's addresses, or of the skills.",
                        max_length=32,
                    ),
                ),
                ("bucket", models.CharField(max_length=8)),
                ("category", models.CharField(max_length=64)),
                ("importance", models.PositiveSmallIntegerField()),
                ("deadline", models.DateField(null=True)),
                ("topics", models.JSONField(default=list)),
                ("summary", models.TextField()),
                ("reason", models.TextField()),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="judgments",
                        to="mail.message",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="verdict",
            name="judgment",
            field=models.OneToOneField(
                help_text="The model's, if there is one.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                to="triage.judgment",
            ),
        ),
        migrations.AddConstraint(
            model_name="judgment",
            constraint=models.UniqueConstraint(fields=("message", "judge"), name="one_judgment_a_judge"),
        ),
    ]
