from django.db import migrations


def move_visits(apps, schema_editor):
    for row in apps.get_model("dashboard.Visits").objects.values():
        apps.get_model("briefing.Visits").objects.create(**row)


class Migration(migrations.Migration):
    dependencies = [("dashboard", "0002_closed_since"), ("briefing", "0008_visits")]

    operations = [migrations.RunPython(move_visits), migrations.DeleteModel("Visits")]
