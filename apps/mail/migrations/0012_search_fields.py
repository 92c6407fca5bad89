from django.db import migrations

from apps.mail.search import indexed_words

CHUNK = 200
INDEXED = ("sender", "sender_email", "to", "cc", "headers", "subject", "text", "attached", "signature")


def index_again(apps, schema_editor):
    """The index gains Cc, and the words that from:, to: and subject: look for."""
    messages, words = apps.get_model("mail.Message").objects, apps.get_model("mail.SearchWords")
    ids = list(messages.values_list("pk", flat=True))
    for start in range(0, len(ids), CHUNK):
        chunk = messages.filter(pk__in=ids[start : start + CHUNK]).only(*INDEXED)
        rows = [words(message=message, words=indexed_words(message)) for message in chunk]
        words.objects.bulk_create(
            rows, update_conflicts=True, unique_fields=["message"], update_fields=["words"]
        )


class Migration(migrations.Migration):
    dependencies = [("mail", "0011_anchors")]

    operations = [migrations.RunPython(index_again)]
