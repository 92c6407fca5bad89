from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0003_daily_caps"),
    ]

    operations = [
        migrations.AddField(
            model_name="preferences",
            name="inferred_addresses",
            field=models.TextField(default="", editable=False),
        ),
    ]
