"""Defines the models for sources, messages, copies, old mail's headers, search words and pending changes."""

import re
import shlex
from datetime import date, datetime, timedelta, tzinfo

from django.conf import settings
from django.db import models
from django.utils import timezone

from apps.core.addresses import ADDRESS, bracketed
from apps.core.clock import Window
from apps.core.models import Preferences
from apps.core.secrets import SecretHolder
from apps.mail.reading.subjects import AUTO_REPLY_PREFIX, RECEIPT_PREFIX, REPLY_PREFIX
from apps.text.folding import lowered
from apps.text.lexicon import either, words

WEBMAIL = re.compile(
    r"(aol|fastmail|gmail|gmx|googlemail|hey|hotmail|icloud|live|mac|me|msn|outlook|pm|proton|protonmail|web|yahoo)"
    r"(\.\w{2,3}){1,2}"
)
MACHINE_SENDER = re.compile(rf"{either('senders.no_reply')}|^{either('senders.service')}\w*[@+.-]")
DAEMON = re.compile(r"(mailer-daemon|postmaster)@")
AWAY, AWAY_ADVICE = words("quotes.away"), words("quotes.away_advice")
LONGEST_AWAY_NOTICE = 700
NOT_SYNCED_YET = "It has not been read yet."
LISTED_AFTER_A_BREAK = timedelta(days=7)


class Source(SecretHolder):
    name = models.CharField(
        max_length=200,
        unique=True,
        error_messages={"unique": "A source has that name already; choose another, or remove it first."},
    )
    kind = models.CharField(max_length=32, editable=False)
    target = models.CharField(
        max_length=2000,
        help_text="Your email address; imaps://user@host:993; hey; apple-mail; or a path to mail.",
    )
    options = models.JSONField(default=dict, blank=True)  # These are the connector's own settings.
    enabled = models.BooleanField(default=True)
    worker = models.SlugField(
        max_length=64,
        blank=True,
        default="",
        db_index=False,
        help_text="With several machines, the name of the one that has this inbox. Empty means any.",
    )
    cursor = models.JSONField(default=dict, editable=False)  # The connector notes here how far it got.
    refusal = models.TextField(blank=True, editable=False)  # It says why the last sign-in was refused.
    refusals = models.PositiveIntegerField(default=0, editable=False)  # They are counted in a row.
    refused_at = models.DateTimeField(null=True, editable=False)  # The schedule pauses from then.
    resume_from = models.DateTimeField(null=True, editable=False)  # All mail before it has been dealt with.
    synced_at = models.DateTimeField(null=True, editable=False)
    # This is the id of the last message that `link_replies` has seen.
    linked_through = models.BigIntegerField(default=0, editable=False)
    synced_since = models.DateTimeField(null=True, editable=False)  # Its widest whole sync started from then.
    history_since = models.DateTimeField(null=True, editable=False)  # Headers were read back to then.
    failing_since = models.DateTimeField(null=True, editable=False)
    pruned_before = models.DateTimeField(null=True, editable=False)
    # These three say how its last sync went.
    status = models.CharField(max_length=8, default="skipped", editable=False)
    reason = models.TextField(default=NOT_SYNCED_YET, editable=False)
    notices = models.JSONField(default=list, editable=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def name_as_typed(self) -> str:
        return shlex.quote(self.name)

    @property
    def unsynced_from(self) -> datetime | None:
        """Returns where the next sync must start at the latest, or None if none has been tried."""
        if self.resume_from and self.resume_from <= timezone.now():
            return self.resume_from
        # An older release kept no note, and one made by a wrong clock is worthless.
        return self.synced_since and max(self.synced_since, self.pruned_before or self.synced_since)

    @property
    def is_elsewhere(self) -> bool:
        return self.worker.lower() not in ("", settings.WORKER_NAME)

    @property
    def worker_is_down(self) -> str:
        return f"Its worker, {self.worker}, is not running; start `nexo-mail worker` on that machine."

    def clean(self) -> None:
        self.worker = self.worker.lower()


class Shelf(models.TextChoices):
    """Names where the provider, or the reader there, filed a message on arrival."""

    PRIMARY = "primary", "Gmail's Primary"
    PROMOTIONS = "promotions", "Gmail's Promotions"
    SOCIAL = "social", "Gmail's Social"
    UPDATES = "updates", "Gmail's Updates"
    FORUMS = "forums", "Gmail's Forums"
    IMBOX = "imbox", "HEY's Imbox"
    FEED = "feedbox", "HEY's Feed"
    PAPER_TRAIL = "trailbox", "HEY's Paper Trail"
    SET_ASIDE = "asidebox", "HEY's Set Aside"
    REPLY_LATER = "laterbox", "HEY's Reply Later"
    BUBBLE_UP = "bubblebox", "HEY's Bubble Up"


class MailHeaders(models.Model):
    """Holds what a message's headers say of it."""

    identity = models.CharField(max_length=64, unique=True)
    message_id = models.CharField(max_length=500, blank=True, db_index=True)
    references = models.JSONField(default=list)  # These are the Message-IDs of its ancestors, oldest first.
    sender = models.TextField()
    sender_email = models.CharField(max_length=320, db_index=True)
    original_sender = models.CharField(
        max_length=320,
        default="",
        db_index=True,
        help_text="Who wrote it, by the word of a list that sent it on.",
    )
    to = models.JSONField(default=list)
    cc = models.JSONField(default=list)
    subject = models.TextField()
    received_at = models.DateTimeField(db_index=True)
    outgoing = models.BooleanField(default=False, help_text="The reader wrote it to someone else.")
    headers = models.JSONField(default=dict)  # These say what kind of mail it is, by lowercase name.

    class Meta:
        abstract = True

    @property
    def sender_domain(self) -> str:
        return self.sender_email.rpartition("@")[2]

    @property
    def author_email(self) -> str:
        """Returns the writer's address, even if a list sent the message on.

        Anyone can claim to send for another, so rules and trust go by `sender_email` instead.
        """
        return self.original_sender or self.sender_email

    @property
    def answer_addresses(self) -> set[str]:
        """Returns the addresses at which an answer reaches its writer."""
        stated = " ".join(self.headers.get(name, "") for name in ("reply-to", "list-post"))
        return {self.sender_email, self.author_email, *ADDRESS.findall(stated.lower().replace("mailto:", ""))}

    @property
    def is_from_webmail(self) -> bool:
        return bool(WEBMAIL.fullmatch(self.sender_domain))

    @property
    def party(self) -> str:
        """Returns the sender's domain, or for webmail the whole address.

        A firm writes from many addresses, while strangers share a webmail domain.
        """
        return self.sender_email if self.is_from_webmail else self.sender_domain

    @property
    def is_generated(self) -> bool:
        return bool(self.headers.get("auto-submitted", "no").lower() != "no")

    @property
    def has_machine_sender(self) -> bool:
        return self.is_generated or bool(MACHINE_SENDER.search(self.sender_email))

    @property
    def delivered_to(self) -> list[str]:
        return ADDRESS.findall(self.headers.get("delivered-to", "").lower())

    @property
    def list_id(self) -> str:
        return bracketed(self.headers.get("list-id", "").lower())[:300]

    @property
    def is_discussion(self) -> bool:
        """Tells whether it came through a list that its members may post to (RFC 2369), or do."""
        can_post = "mailto:" in self.headers.get("list-post", "").lower()
        return can_post or bool(self.list_id and (self.references or self.cc))

    @property
    def is_reply(self) -> bool:
        return bool(REPLY_PREFIX.match(self.subject))

    @property
    def is_auto_reply(self) -> bool:
        return (
            "auto-replied" in self.headers.get("auto-submitted", "").lower()
            or bool(self.headers.keys() & {"x-autoreply", "x-autorespond"})
            or self.headers.get("precedence", "").lower() == "auto_reply"
            or bool(AUTO_REPLY_PREFIX.match(self.subject))
            or self.headers.get("report-type") == "disposition-notification"
        )

    @property
    def is_report(self) -> bool:
        """Tells whether a mail server sent it, about a message of the reader's."""
        return self.headers.get("report-type") == "delivery-status" or bool(DAEMON.match(self.sender_email))

    @property
    def failed_authentication(self) -> bool:
        results = self.headers.get("authentication-results", "").lower()
        return "dmarc=fail" in results or ("spf=fail" in results and "=pass" not in results)

    def is_written_by(self, reader: Preferences, *, in_sent_folder: bool) -> bool:
        """Tells whether the reader wrote it to someone else. A note to oneself is mail to read."""
        is_theirs = in_sent_folder or (reader.is_own(self.author_email) and not self.failed_authentication)
        is_note = bool(self.to) and all(reader.is_own(to) or to == self.author_email for to in self.to)
        return is_theirs and not is_note


class Envelope(MailHeaders):
    """Holds the headers of a message from before the window. It informs verdicts, and gets none."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="envelopes")
    in_sent_folder = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Envelope {self.pk}"


class Message(MailHeaders):
    """Holds one message as text, however many sources hold a copy of it."""

    thread = models.CharField(max_length=16, db_index=True)
    sent_at = models.DateTimeField()
    text = models.TextField(help_text="What the sender wrote, without quoted history.")
    quoted = models.TextField()
    signature = models.TextField(default="")
    attached = models.TextField(default="", help_text="The text of its PDFs.")
    links = models.JSONField(default=list)
    anchors = models.JSONField(default=list, help_text="Its links and headings: [text, link, is set off].")
    calendar = models.TextField()
    markup = models.JSONField(default=list, help_text="Its schema.org items.")
    second_hand = models.BooleanField(
        default=False, help_text="Another program turned it into text, and kept most headers to itself."
    )
    shelf = models.CharField(max_length=16, choices=Shelf, blank=True, default="")
    left_out = models.TextField(help_text="What could not be read, as a sentence.")
    caught_up_at = models.DateTimeField(
        null=True, db_index=True, help_text="When it was first judged, if the window had passed it by then."
    )

    class Meta:
        # Rows are wide, so reading them all to find the reader's own is slow.
        indexes = [models.Index(fields=["received_at"], condition=models.Q(outgoing=True), name="sent_mail")]

    def __str__(self) -> str:
        return f"Message {self.pk}"

    @property
    def content(self) -> str:
        return f"{self.subject}\n{self.full_text}"

    @property
    def full_text(self) -> str:
        return f"{self.text}\n\n{self.attached}".strip()

    @property
    def is_bulk(self) -> bool:
        """Tells whether it was sent to subscribers. A discussion list's mail is people writing."""
        precedence = self.headers.get("precedence", "").lower()
        has_headers = (
            "list-unsubscribe" in self.headers or "list-id" in self.headers or precedence in ("bulk", "list")
        )
        return (has_headers and not self.is_discussion) or self.shelf in (Shelf.PROMOTIONS, Shelf.FEED)

    @property
    def is_away_notice(self) -> bool:
        """Tells whether it is an out-of-office reply, by its words too, since not every server marks one."""
        if self.is_auto_reply or len(self.text) > LONGEST_AWAY_NOTICE:
            return self.is_auto_reply
        text = lowered(self.text)
        return "?" not in text and bool(AWAY.search(text, 0, 200) and AWAY_ADVICE.search(text))

    @property
    def is_read_receipt(self) -> bool:
        """Tells whether it is a read receipt that lost its report part.

        Such a one says nothing, or repeats the subject that was read.
        """
        prefix = RECEIPT_PREFIX.match(self.subject)
        return bool(prefix and self.references) and (
            not self.text or self.subject.partition(":")[2].strip() in self.text[:LONGEST_AWAY_NOTICE]
        )

    def is_covered_by(self, window: Window) -> bool:
        """Tells for one message what `covered_by` asks of the database."""
        is_caught_up = self.caught_up_at and self.caught_up_at >= window.until - LISTED_AFTER_A_BREAK
        return self.received_at >= window.since or bool(is_caught_up)

    def day_sent(self, zone: tzinfo) -> date:
        return self.sent_at.astimezone(zone).date()


class Copy(models.Model):
    message = models.ForeignKey(Message, models.CASCADE, related_name="copies")
    source = models.ForeignKey(Source, models.CASCADE, related_name="copies")
    remote_key = models.CharField(max_length=1000)
    in_sent_folder = models.BooleanField(default=False)
    flags = models.JSONField(default=list)  # They are seen, flagged, answered, archived and deleted.
    remote_id = models.CharField(max_length=64, blank=True, default="")  # It stays the same after a move.
    remote_thread = models.CharField(max_length=64, blank=True, default="")
    link = models.TextField(blank=True, default="", help_text="Opens the original.")
    missing_since = models.DateTimeField(null=True, help_text="When it vanished in a way that is doubtful.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "remote_key"], name="one_copy_a_remote_key")]
        # Without it, SQLite scans a source's copies once for each message.
        indexes = [
            models.Index(fields=["message", "source"], name="copies_by_message_and_source"),
            models.Index(fields=["source", "remote_id"], name="copies_by_remote_id"),
            models.Index(fields=["source", "remote_thread"], name="copies_by_remote_thread"),
        ]

    def __str__(self) -> str:
        return self.remote_key


class SearchWords(models.Model):
    """Holds a message's words, folded. Migration 0004 gives each database its own full-text index of them."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True)
    words = models.TextField()

    def __str__(self) -> str:
        return f"Words of message {self.pk}"


class Change(models.Model):
    """Names a message that reconcile has yet to look at.

    It may have been deleted, so this is no foreign key.
    """

    message_id = models.BigIntegerField()

    def __str__(self) -> str:
        return f"Change to message {self.message_id}"


def covered_by(window: Window) -> models.Q:
    """Matches the window's messages, and for a while the older ones that were first read after a break."""
    caught_up = models.Q(caught_up_at__gte=window.until - LISTED_AFTER_A_BREAK)
    return models.Q(received_at__gte=window.since) | caught_up


def covered_so_far(window: Window) -> models.Q:
    """Matches what `covered_by` does, without the messages that came after the window's clock.

    Each part has its own upper limit, since one limit for both would make the query read all mail.
    """
    caught_up = models.Q(caught_up_at__gte=window.until - LISTED_AFTER_A_BREAK, received_at__lt=window.since)
    return models.Q(received_at__range=(window.since, window.until)) | caught_up


def messages_from(source_ids: list[int]) -> models.QuerySet[Message]:
    copies = Copy.objects.filter(message=models.OuterRef("pk"), source__in=source_ids)
    return Message.objects.filter(models.Exists(copies))
