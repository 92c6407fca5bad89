"""Adding and removing sources, for the commands and the admin alike."""

from django.db import transaction

from apps.core.models import Preferences
from apps.core.text import printable
from apps.mail.connectors import connector_for
from apps.mail.connectors.files import FileConnector
from apps.mail.models import Message, Source


def free_name(source: Source) -> str:
    wanted = printable(connector_for(source).default_name())[:190]
    taken = set(Source.objects.exclude(pk=source.pk).values_list("name", flat=True))
    candidates = (wanted, *(f"{wanted} ({number})" for number in range(2, len(taken) + 2)))
    return next(name for name in candidates if name not in taken)


def file_source(path: str) -> Source:
    """The source that reads this path, unsaved if there is none yet."""
    source = Source(kind=FileConnector.kind, target=FileConnector.recognise(path or ".") or "")
    source.name = free_name(source)
    return Source.objects.filter(kind=source.kind, target=source.target).first() or source


def remember_own_address(source: Source) -> None:
    if address := connector_for(source).own_address():
        Preferences.add_addresses([address])


@transaction.atomic
def remove(source: Source) -> None:
    """Forget the source and the mail that came only from it. The mailbox itself is untouched."""
    source.delete()
    Message.objects.filter(copies=None).only("pk").delete()
