"""Syncs one source: fetches its new mail through a connector, parses it and stores it in batches."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property

from django.db.models import Q
from django.utils import timezone

from apps.core.clock import Window
from apps.core.models import Preferences
from apps.mail import store
from apps.mail.connectors import connector_for
from apps.mail.connectors.base import (
    HISTORY,
    Fetched,
    FetchedHeaders,
    Followed,
    Gone,
    Item,
    Known,
    Listed,
    Notice,
    SignInRefused,
    SourceError,
    Unreadable,
)
from apps.mail.connectors.watchdog import Watchdog
from apps.mail.missing import settle_missing
from apps.mail.models import Message, Source, covered_by
from apps.mail.reading.body import Body
from apps.mail.reading.body_reader import BodyReaderPair
from apps.mail.reading.headers import Headers
from apps.mail.reading.parse import Parsed, assemble
from apps.mail.sources import note_refusal, note_sign_in, remember_own_addresses

BATCH_MESSAGES = 100
BATCH_BYTES = 20_000_000
REFUSAL_PAUSE = timedelta(days=1)
# Mail can turn up with an older date: it is rescued from Spam, or a mail program had fallen behind.
OVERLAP_DAYS = 30
DOUBTFUL_OVERLAP_DAYS = 400
LONGEST_DELAY = timedelta(days=365)


@dataclass
class Sync:
    """Brings one source's new mail into the store. Its counts hold even if `perform` raises."""

    source: Source
    window: Window
    replay: bool  # The clock was set by hand, so mail from after it is to be expected.
    unattended: bool  # Nobody asked for this run, so it does not repeat a refused sign-in.
    still_open: Q  # It matches the copies from before the window whose state matters.
    on_stored: Callable[[list[Message]], None]
    ensure_active: Callable[[], None]  # It raises once the run is cancelled.
    fetched: int = 0
    unreadable: list[Unreadable] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # They say what is missing but not closed yet.
    notices: list[str] = field(default_factory=list)
    gone: list[Gone] = field(default_factory=list)
    is_complete: bool = False
    # One batch is fetched, and the last but one stored, while the reader works on the one between them.
    reader: BodyReaderPair = field(default_factory=BodyReaderPair)
    batch: list[Listed | Fetched] = field(default_factory=list)
    batch_bytes: int = 0
    envelopes: list[FetchedHeaders] = field(default_factory=list)
    being_read: list[Listed | Fetched] = field(default_factory=list)

    @cached_property
    def unsynced_from(self) -> datetime:
        return self.source.unsynced_from or self.window.since

    @cached_property
    def since(self) -> datetime:
        return min(self.unsynced_from, self.window.since)

    def perform(self) -> None:
        if self.source.resume_from != self.unsynced_from:
            self.update_source(resume_from=self.unsynced_from)
        refused_at = self.source.refused_at
        if self.unattended and refused_at and timezone.now() - refused_at < REFUSAL_PAUSE:
            raise SourceError(f"{self.source.refusal} Until you do, it is tried once a day.")
        if self.source.pruned_before and self.since < self.source.pruned_before:
            # The cursor would pass over mail that is no longer stored.
            self.source.cursor, self.source.pruned_before = {}, None
            self.source.save(update_fields=["cursor", "pruned_before"])
        self.unreadable, self.notices, self.gone = [], [], []  # A second attempt meets them again.
        connector, known = connector_for(self.source), self.known()
        try:
            with (
                closing(connector.fetch(self.since, known)) as items,
                closing(Watchdog(self.ensure_active).watch(items)) as watched,
            ):
                for item in watched:
                    self.take(item, known)
            note_sign_in(self.source)
        except SignInRefused as refusal:
            note_refusal(self.source, refusal)
            raise
        except SourceError:
            self.save_cursor(connector.cursor)
            raise
        else:
            self.save_cursor(connector.cursor)
            self.conclude(known)
        finally:
            with closing(self.reader):
                self.flush()
            remember_own_addresses(connector)

    def conclude(self, known: Known) -> None:
        settlement = settle_missing(self.source, self.gone, known, self.window.until)
        self.warnings = settlement.warnings
        self.notices += settlement.notices
        self.is_complete = all(fault.is_final for fault in self.unreadable)
        self.update_source(
            synced_at=timezone.now(),
            synced_since=min(self.source.synced_since or self.since, self.since),
            history_since=known.history_from or self.source.history_since,
        )

    def note_judged(self) -> None:
        """Lets later syncs start further on. Until then they look at the same stretch, whatever happens."""
        if self.is_complete:
            # An inbox that looks empty may be hiding mail, but some readers always keep theirs so.
            days = DOUBTFUL_OVERLAP_DAYS if any(report.doubt for report in self.gone) else OVERLAP_DAYS
            overlap = timedelta(days=min(days, Preferences.load().keep_mail_days or days))
            reached = min(self.window.until, timezone.now()) - overlap
            self.update_source(resume_from=max(self.unsynced_from, reached))

    def update_source(self, **fields: datetime | None) -> None:
        Source.objects.filter(pk=self.source.pk).update(**fields)

    def known(self) -> Known:
        copies = self.source.copies
        recent = Message.objects.filter(covered_by(replace(self.window, since=self.since)))
        followed = copies.filter(Q(message__in=recent) | self.still_open, in_sent_folder=False)
        fields = ("flags", "message__received_at", "message", "message__message_id", "missing_since")
        wanted, read = self.window.since - HISTORY, self.source.history_since
        return Known(
            history_from=None if read and read <= wanted else wanted,
            keys=set(copies.values_list("remote_key", flat=True)),
            remote_ids=set(copies.exclude(remote_id="").values_list("remote_id", flat=True)),
            followed={key: Followed(*values) for key, *values in followed.values_list("remote_key", *fields)},
        )

    def take(self, item: Item, known: Known) -> None:
        match item:
            case FetchedHeaders():
                self.envelopes.append(item)
                if len(self.envelopes) >= BATCH_MESSAGES:
                    self.store_envelopes()
            case Unreadable():
                self.unreadable.append(item)
            case Notice():
                self.notices.append(item.text)
            case Gone():
                self.gone.append(item)
            case _:
                self.take_copy(item, known)

    def take_copy(self, item: Listed | Fetched, known: Known) -> None:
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
            self.being_read = []  # It may refer to what was not stored.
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
        message = store.as_message(parsed, item, self.arrival(parsed, item))
        if self.is_misdated(parsed, item):
            message.received_at = message.sent_at = self.provider_time(item)
        if item.is_news and message.received_at < self.window.since:
            message.caught_up_at = self.window.until
        return message

    def arrival(self, parsed: Parsed, item: Fetched) -> datetime:
        """Returns when the message was received.

        A missing date or one in the future must not keep a message out of every briefing.
        """
        if parsed.received_at and (self.replay or parsed.received_at <= timezone.now()):
            return parsed.received_at
        return self.provider_time(item)

    def provider_time(self, item: Fetched) -> datetime:
        return min(item.provider_time or self.window.until, self.window.until)

    def is_misdated(self, parsed: Parsed, item: Fetched) -> bool:
        """Tells whether the server has just received a message that only its sender's clock calls old."""
        dated, arrived = parsed.sent_at, item.provider_time
        is_filed = item.copy.in_sent_folder or "archived" in item.copy.flags
        if not dated or not arrived or is_filed:
            return False
        if self.replay and arrived > self.window.until:
            return False
        # On a first sync, it is more likely to be old mail that was copied to this server.
        is_news = bool(self.source.synced_since) or arrived - dated > LONGEST_DELAY
        return dated < self.since <= arrived and is_news and "received" not in Headers(item.raw)

    def save_cursor(self, cursor: dict[str, object]) -> None:
        self.flush()
        # Nothing is saved if the reader changed the source meanwhile, which resets its cursor.
        unchanged = Source.objects.filter(pk=self.source.pk, target=self.source.target)
        unchanged.filter(options=self.source.options).update(cursor=cursor)


def has_changed(copy: Listed, known: Known) -> bool:
    return copy.key in known.followed and set(copy.flags) != set(known.followed[copy.key].flags)
