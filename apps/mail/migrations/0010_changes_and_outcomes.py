from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("mail", "0009_loopback_certificates"),
    ]

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("message_id", models.BigIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name="source",
            name="notices",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.AddField(
            model_name="source",
            name="reason",
            field=models.TextField(default="It has not been read yet.", editable=False),
        ),
        migrations.AddField(
            model_name="source",
            name="status",
            field=models.CharField(default="skipped", editable=False, max_length=8),
        ),
    ]
