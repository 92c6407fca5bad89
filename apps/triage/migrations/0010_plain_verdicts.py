import django.db.models.deletion
from django.db import migrations, models

MOVED = [
    "addresses_an_ai",
    "asks",
    "attempted_model",
    "attempts",
    "category",
    "claimed_by_job",
    "deadline",
    "importance",
    "is_offer",
    "journeys",
    "judged_bucket",
    "judged_payment",
    "judged_reason",
    "known_sender",
    "meeting",
    "model",
    "payment",
    "relation",
    "skills_version",
    "summary",
    "surely_action",
    "suspicion",
    "topics",
    "version",
]


class Migration(migrations.Migration):
    dependencies = [("triage", "0009_split_verdicts")]

    operations = [
        *(migrations.RemoveField("verdict", name) for name in MOVED),
        migrations.AlterField(
            "verdict",
            "judgment",
            models.OneToOneField(
                help_text="The model's, if there is one.",
                on_delete=django.db.models.deletion.CASCADE,
                to="triage.judgment",
            ),
        ),
        migrations.DeleteModel("PaymentFix"),
    ]
