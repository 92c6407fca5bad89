from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("triage", "0010_plain_verdicts"),
    ]

    operations = [
        migrations.AddField(
            model_name="traits",
            name="is_promotion",
            field=models.BooleanField(default=False, help_text="It is a mailing that only sells or appeals."),
        ),
    ]
