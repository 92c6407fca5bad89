import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    # The migration of followups reads these rows by their earlier name.
    dependencies = [("triage", "0012_model_standing"), ("followups", "0002_marks")]

    operations = [
        migrations.RenameModel("OwnWords", "SentMailNote"),
        migrations.AlterField(
            "sentmailnote",
            "message",
            models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                primary_key=True,
                related_name="sent_note",
                serialize=False,
                to="mail.message",
            ),
        ),
    ]
