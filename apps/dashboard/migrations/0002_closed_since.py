from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("dashboard", "0001_initial"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="visits",
            name="open_lately",
        ),
        migrations.RemoveField(
            model_name="visits",
            name="open_now",
        ),
        migrations.AddField(
            model_name="visits",
            name="closed_since",
            field=models.DateTimeField(null=True),
        ),
    ]
