"""Brings numbers that were stored without a bound within the new ones. Some made every page fail."""

from typing import Any

from django.db import migrations

MOST = {
    "window_days": 7300,
    "keep_mail_days": 30_000,
    "model_minutes": 1440,
    "daily_tokens": 2_000_000_000,
    "daily_dollars": 10_000,
    "keep_runs": 10_000,
}


def clamp(apps: Any, schema_editor: Any) -> None:
    for name, most in MOST.items():
        apps.get_model("core.Preferences").objects.filter(**{f"{name}__gt": most}).update(**{name: most})


class Migration(migrations.Migration):
    dependencies = [("core", "0007_bounds")]
    operations = [migrations.RunPython(clamp, migrations.RunPython.noop)]
