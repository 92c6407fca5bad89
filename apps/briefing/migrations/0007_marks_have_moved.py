from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("briefing", "0006_out_of_the_run_logs"), ("followups", "0002_marks")]

    operations = [migrations.DeleteModel("Mark")]
