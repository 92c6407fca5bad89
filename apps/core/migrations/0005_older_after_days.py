import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0004_inferred_addresses"),
    ]

    operations = [
        migrations.AddField(
            model_name="preferences",
            name="older_after_days",
            field=models.PositiveSmallIntegerField(
                default=30,
                help_text="A request that you leave untouched for so long, and past its deadline, is folded away.",
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(3650),
                ],
                verbose_name="days until a request is older",
            ),
        ),
    ]
