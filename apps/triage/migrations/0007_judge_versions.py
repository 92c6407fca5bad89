from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("triage", "0006_verdicts_by_bucket"),
    ]

    operations = [
        migrations.AddField(
            model_name="ownwords",
            name="version",
            field=models.CharField(default="", max_length=32),
        ),
        migrations.AddField(
            model_name="verdict",
            name="relation",
            field=models.CharField(default="", help_text="A hash of the history that it saw.", max_length=16),
        ),
        migrations.AddField(
            model_name="verdict",
            name="version",
            field=models.CharField(
                default="",
                help_text="The built-in judge's version, and the reader's addresses.",
                max_length=32,
            ),
        ),
    ]
