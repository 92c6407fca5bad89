"""Gives the latest narration and each source's latest outcome rows of their own."""

from django.db import migrations


def copy_outcomes(apps, schema_editor):
    checkpoints = apps.get_model("runs.Checkpoint").objects.order_by("-pk").values_list("value", flat=True)
    for source in apps.get_model("mail.Source").objects.all():
        if outcome := checkpoints.filter(name=f"source:{source.pk}").first():
            source.status, source.reason = outcome["status"], outcome["reason"] or ""
            source.notices = outcome.get("notices", [])
            source.save(update_fields=["status", "reason", "notices"])


def copy_narration(apps, schema_editor):
    checkpoints = apps.get_model("runs.Checkpoint").objects.order_by("-pk").values_list("value", flat=True)
    latest = checkpoints.filter(name="narration").first() or {}
    for fingerprint, passages in latest.get("parts", {}).items():
        for passage in passages or [{}]:
            section = next((name for name in ("stories", "people", "radar") if passage in latest[name]), "")
            apps.get_model("briefing.Narration").objects.create(
                author=latest["author"],
                section="headline" if fingerprint == latest["facts"] else section,
                fingerprint=fingerprint,
                **passage,
            )


class Migration(migrations.Migration):
    dependencies = [("briefing", "0005_narration"), ("mail", "0010_changes_and_outcomes")]

    operations = [migrations.RunPython(copy_outcomes), migrations.RunPython(copy_narration)]
