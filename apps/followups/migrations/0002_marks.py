from datetime import timedelta

from django.db import migrations
from django.db.models import Exists, Max, OuterRef

LONGEST_WINDOW = timedelta(days=47)


def move_marks(apps, schema_editor):
    mark, old = apps.get_model("followups.Mark"), apps.get_model("briefing.Mark")
    rows = old.objects.values("message_id", "loop", "state", "until", "at")
    mark.objects.bulk_create((mark(**row) for row in rows), batch_size=500)


def keep_old_promises_closed(apps, schema_editor):
    """Any later message used to close a promise. Those from long ago should not all come back."""
    mark, messages = apps.get_model("followups.Mark"), apps.get_model("mail.Message").objects
    if not (newest := messages.aggregate(at=Max("received_at"))["at"]):
        return
    later = messages.filter(outgoing=True, thread=OuterRef("thread"), received_at__gt=OuterRef("received_at"))
    old = messages.filter(Exists(later), own_words__promise__gt="", received_at__lt=newest - LONGEST_WINDOW)
    marks = (mark(message_id=pk, loop="promised", state="done") for pk in old.values_list("pk", flat=True))
    mark.objects.bulk_create(marks, batch_size=500, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [
        ("followups", "0001_initial"),
        ("briefing", "0006_out_of_the_run_logs"),
        ("triage", "0010_plain_verdicts"),
    ]

    operations = [migrations.RunPython(move_marks), migrations.RunPython(keep_old_promises_closed)]
