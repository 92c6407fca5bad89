import ipaddress
from urllib.parse import urlsplit

from django.db import migrations


def is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def record_the_choice(apps, schema_editor):
    """These sources accepted any certificate without a setting that said so."""
    for source in apps.get_model("mail", "Source").objects.filter(kind="imap", target__startswith="imap://"):
        if is_loopback(urlsplit(source.target).hostname) and not source.options.get("ca_file"):
            source.options["accept_any_certificate"] = True
            source.save(update_fields=["options"])


class Migration(migrations.Migration):
    dependencies = [("mail", "0008_breaks")]

    operations = [migrations.RunPython(record_the_choice, migrations.RunPython.noop)]
