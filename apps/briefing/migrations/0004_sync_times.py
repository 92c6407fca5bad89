from django.db import migrations


def copy_from_the_run_logs(apps, schema_editor):
    checkpoints = apps.get_model("runs", "Checkpoint").objects.order_by("-pk")
    for source in apps.get_model("mail", "Source").objects.all():
        read = checkpoints.filter(name=f"source:{source.pk}", value__status__in=["done", "partial"])
        source.synced_at = read.values_list("run__created_at", flat=True).first()
        source.save(update_fields=["synced_at"])


class Migration(migrations.Migration):
    dependencies = [
        ("briefing", "0003_marks_by_state"),
        ("mail", "0008_breaks"),
        ("runs", "0003_cost"),
    ]

    operations = [migrations.RunPython(copy_from_the_run_logs, migrations.RunPython.noop)]
