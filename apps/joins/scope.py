"""Defines `Scope`: the time zone and the `--now` cut-off under which reconcile builds its rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

from django.db.models import QuerySet

from apps.mail.models import Message

HEADERS = ("identity", "thread", "sender", "sender_email", "subject", "sent_at", "received_at")


@dataclass(frozen=True)
class Scope:
    """Holds all that joined rows depend on besides the mail. They do not depend on the time of day."""

    zone: ZoneInfo
    until: datetime | None = None  # While a past day is replayed, later mail is left out.

    def messages(self, ids: Iterable[int]) -> QuerySet[Message]:
        messages = Message.objects.filter(pk__in=ids)
        return messages.filter(received_at__lte=self.until) if self.until else messages

    def received(self, ids: Iterable[int]) -> QuerySet[Message]:
        return self.messages(ids).filter(outgoing=False).only(*HEADERS)

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()
