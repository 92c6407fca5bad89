from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("mail", "0007_envelopes"),
    ]

    operations = [
        migrations.AddField(
            model_name="copy",
            name="missing_since",
            field=models.DateTimeField(help_text="When it vanished in a way that is doubtful.", null=True),
        ),
        migrations.AddField(
            model_name="envelope",
            name="original_sender",
            field=models.CharField(
                db_index=True,
                default="",
                help_text="Who wrote it, by the word of a list that sent it on.",
                max_length=320,
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="caught_up_at",
            field=models.DateTimeField(
                db_index=True,
                help_text="When it was first judged, if the window had passed it by then.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="original_sender",
            field=models.CharField(
                db_index=True,
                default="",
                help_text="Who wrote it, by the word of a list that sent it on.",
                max_length=320,
            ),
        ),
        migrations.AddField(
            model_name="source",
            name="linked_through",
            field=models.BigIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="source",
            name="refusals",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="source",
            name="resume_from",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="source",
            name="synced_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
    ]
