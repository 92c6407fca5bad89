from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("mail", "0010_changes_and_outcomes"),
    ]

    operations = [
        migrations.AddField(
            model_name="message",
            name="anchors",
            field=models.JSONField(
                default=list, help_text="Its links and headings: [text, link, is set off]."
            ),
        ),
    ]
