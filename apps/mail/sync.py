from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime

from django.utils import timezone

from apps.core.clock import Window
from apps.mail import store
from apps.mail.connectors import connector_for
from apps.mail.connectors.base import Fetched, Unreadable
from apps.mail.models import Message, Source
from apps.mail.reading.parse import NotMail, Parsed, parse

BATCH_MESSAGES = 200


@dataclass
class Sync:
    """Brings one source's new mail into the store. Its counts hold even if `perform` raises."""

    source: Source
    window: Window
    replay: bool  # the clock was set by hand, so mail from after it is to be expected
    on_stored: Callable[[list[Message]], None]
    fetched: int = 0
    unreadable: list[str] = field(default_factory=list)
    batch: list[tuple[Fetched, Message]] = field(default_factory=list)

    def perform(self) -> None:
        connector = connector_for(self.source)
        known = set(self.source.copies.values_list("remote_key", flat=True))
        try:
            with closing(connector.fetch(self.window.since, known)) as items:
                for item in items:
                    self.take(item)
        finally:
            self.flush()
        if not self.unreadable:  # else the next run tries them again, and says so again
            Source.objects.filter(pk=self.source.pk, target=self.source.target).update(
                cursor=connector.cursor
            )

    def take(self, item: Fetched | Unreadable) -> None:
        parsed = read(item)
        if isinstance(parsed, Unreadable):
            self.unreadable.append(parsed.reason)
        elif isinstance(item, Fetched):
            self.batch.append((replace(item, raw=b""), store.as_message(parsed, self.arrival(parsed, item))))
            if len(self.batch) >= BATCH_MESSAGES:
                self.flush()

    def arrival(self, parsed: Parsed, item: Fetched) -> datetime:
        """A missing date or one in the future must not keep a message out of every briefing."""
        if parsed.received_at and (self.replay or parsed.received_at <= timezone.now()):
            return parsed.received_at
        return min(item.provider_time or self.window.until, self.window.until)

    def flush(self) -> None:
        batch, self.batch = self.batch, []
        if batch:
            new = store.store(self.source, batch)
            self.fetched += len(batch)
            self.on_stored(new)


def read(item: Fetched | Unreadable) -> Parsed | Unreadable:
    if isinstance(item, Unreadable):
        return item
    try:
        return parse(item.raw)
    except NotMail:
        return Unreadable(f"{item.where} is not mail (it has no mail headers); remove it or export it again.")
