from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from apps.core.clock import Window
from apps.mail import store, threads
from apps.mail.connectors import connector_for
from apps.mail.connectors.base import (
    HISTORY,
    Fetched,
    Followed,
    Headed,
    Known,
    Listed,
    SignInRefused,
    SourceError,
    Unreadable,
)
from apps.mail.models import Message, Source
from apps.mail.reading.body import Body
from apps.mail.reading.parse import Parsed, assemble
from apps.mail.reading.reader import BodyReader
from apps.mail.sources import note_sign_in, remember_own_addresses

BATCH_MESSAGES = 100
BATCH_BYTES = 20_000_000
REFUSAL_PAUSE = timedelta(days=1)


@dataclass
class Sync:
    """Brings one source's new mail into the store. Its counts hold even if `perform` raises."""

    source: Source
    window: Window
    replay: bool  # the clock was set by hand, so mail from after it is to be expected
    unattended: bool  # nobody asked for this run, so it does not repeat a refused sign-in
    still_open: Q  # the copies from before the window whose state matters
    on_stored: Callable[[list[Message]], None]
    fetched: int = 0
    unreadable: list[str] = field(default_factory=list)
    # One batch is fetched, and the last but one stored, while the reader works on the one between them.
    reader: BodyReader = field(default_factory=BodyReader)
    batch: list[Listed | Fetched] = field(default_factory=list)
    batch_bytes: int = 0
    envelopes: list[Headed] = field(default_factory=list)
    being_read: list[Listed | Fetched] = field(default_factory=list)

    def perform(self) -> None:
        refused_at = self.source.refused_at
        if self.unattended and refused_at and timezone.now() - refused_at < REFUSAL_PAUSE:
            raise SourceError(f"{self.source.refusal} Until you do, it is tried once a day.")
        if self.source.pruned_before and self.window.since < self.source.pruned_before:
            # The cursor would pass over mail that is no longer stored.
            self.source.cursor, self.source.pruned_before = {}, None
            self.source.save(update_fields=["cursor", "pruned_before"])
        connector, known = connector_for(self.source), self.known()
        try:
            with closing(connector.fetch(self.window.since, known)) as items:
                for item in items:
                    self.take(item, known)
            note_sign_in(self.source)
        except SignInRefused as refusal:
            note_sign_in(self.source, str(refusal))
            raise
        except SourceError:
            self.save_cursor(connector.cursor)
            raise
        else:
            self.save_cursor(connector.cursor)
            narrower = Source.objects.filter(pk=self.source.pk).exclude(synced_since__lte=self.window.since)
            narrower.update(synced_since=self.window.since)
            if known.history_from:
                Source.objects.filter(pk=self.source.pk).update(history_since=known.history_from)
        finally:
            with closing(self.reader):
                self.flush()
            remember_own_addresses(connector)
            threads.adopt_orphans(self.source, self.window.since)

    def known(self) -> Known:
        copies = self.source.copies
        followed = copies.filter(
            Q(message__received_at__gte=self.window.since) | self.still_open, in_sent_folder=False
        )
        wanted, read = self.window.since - HISTORY, self.source.history_since
        return Known(
            history_from=None if read and read <= wanted else wanted,
            keys=set(copies.values_list("remote_key", flat=True)),
            remote_ids=set(copies.exclude(remote_id="").values_list("remote_id", flat=True)),
            followed={
                key: Followed(flags, received_at)
                for key, flags, received_at in followed.values_list(
                    "remote_key", "flags", "message__received_at"
                )
            },
        )

    def take(self, item: Listed | Fetched | Headed | Unreadable, known: Known) -> None:
        if isinstance(item, Headed):
            self.envelopes.append(item)
            if len(self.envelopes) >= BATCH_MESSAGES:
                self.store_envelopes()
            return
        if isinstance(item, Unreadable):
            self.unreadable.append(item.reason)
            return
        copy = item.copy if isinstance(item, Fetched) else item
        if isinstance(item, Fetched):
            self.batch.append(item)
            self.batch_bytes += len(item.raw)
        elif copy.key not in known.keys or has_changed(copy, known):
            self.batch.append(copy)
        known.keys.add(copy.key)
        known.remote_ids.update(filter(None, [copy.remote_id]))
        if len(self.batch) >= BATCH_MESSAGES or self.batch_bytes >= BATCH_BYTES:
            self.advance()

    def advance(self) -> None:
        bodies, read = iter(self.reader.finish()), self.being_read
        self.being_read, self.batch, self.batch_bytes = self.batch, [], 0
        self.reader.begin([item.raw for item in self.being_read if isinstance(item, Fetched)])
        batch: list[tuple[Listed, Message | None]] = [
            (item.copy, self.as_message(item, next(bodies))) if isinstance(item, Fetched) else (item, None)
            for item in read
        ]
        try:
            new = store.store(self.source, batch) if batch else []
        except BaseException:
            self.being_read = []  # it may refer to what was not stored
            raise
        if fetched := sum(message is not None for _, message in batch):
            self.fetched += fetched
            self.on_stored(new)

    def flush(self) -> None:
        while self.batch or self.being_read:
            self.advance()
        self.store_envelopes()

    def store_envelopes(self) -> None:
        items, self.envelopes = self.envelopes, []
        store.store_envelopes(self.source, items)

    def as_message(self, item: Fetched, body: Body) -> Message:
        parsed = assemble(item.raw, body, item.omissions)
        return store.as_message(parsed, item, self.arrival(parsed, item))

    def arrival(self, parsed: Parsed, item: Fetched) -> datetime:
        """A missing date or one in the future must not keep a message out of every briefing."""
        if parsed.received_at and (self.replay or parsed.received_at <= timezone.now()):
            return parsed.received_at
        return min(item.provider_time or self.window.until, self.window.until)

    def save_cursor(self, cursor: dict[str, object]) -> None:
        self.flush()
        # Not if the reader changed the source meanwhile, which resets its cursor.
        unchanged = Source.objects.filter(pk=self.source.pk, target=self.source.target)
        unchanged.filter(options=self.source.options).update(cursor=cursor)


def has_changed(copy: Listed, known: Known) -> bool:
    return copy.key in known.followed and set(copy.flags) != set(known.followed[copy.key].flags)
