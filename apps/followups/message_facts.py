"""Loads what open items need to know of each message, and derives the keys that link related messages.

The facts are its verdict, marks, payments, event and delivery.
"""

import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from django.db.models import Q
from django.db.models.functions import Left

from apps.followups.models import Mark
from apps.joins.keys import Keys
from apps.joins.scope import HEADERS, Scope
from apps.mail.copies import CopyState, copy_states
from apps.mail.models import LONGEST_AWAY_NOTICE, Copy, Message
from apps.mail.reading.subjects import topic_of
from apps.money.models import TransactionMessage
from apps.schedule.models import DeliveryMessage, EventMessage, Kind
from apps.text.topics import topic_words
from apps.triage.models import Correction, Judgment, SentMailNote, Traits, Verdict

ADDRESSING = ("message_id", "references", "original_sender", "to", "cc", "headers", "outgoing")
PATCH_TAG = re.compile(r"(?:\s*\[[^\]]*\])*?\s*\[([^\]]*\b(?:PATCH|RFC)\b[^\]]*)\]", re.I)
PATCH_VERSION = re.compile(r"v(\d{1,3})(?![\d.])")
PATCH_COUNTERS = re.compile(rf"{PATCH_VERSION.pattern}|\d+/\d+|patch|rfc|resend|,")
MOST_WORDS, MOST_RECIPIENTS = 8, 3


@dataclass(eq=False)
class MessageFacts:
    message: Message  # Its text is only the opening.
    verdict: Verdict | None = None
    sent_note: SentMailNote | None = None
    corrected_at: datetime | None = None
    where: CopyState | None = None
    marks: dict[str, Mark] = field(default_factory=dict)
    payments: list[TransactionMessage] = field(default_factory=list)
    event: EventMessage | None = None
    delivery: DeliveryMessage | None = None

    @property
    def message_id(self) -> int:
        return self.message.pk

    @property
    def at(self) -> datetime:
        return self.message.received_at

    @property
    def bucket(self) -> str:
        return self.verdict.bucket if self.verdict else ""

    @property
    def is_request(self) -> bool:
        return self.bucket == "action"

    @property
    def judgment(self) -> Judgment:
        return self.message.verdict.judgment

    @property
    def traits(self) -> Traits:
        return self.message.traits

    @property
    def bills(self) -> list[TransactionMessage]:
        return [member for member in self.payments if member.is_bill]

    @property
    def is_owed(self) -> bool:
        return any(member.transaction.is_owed for member in self.payments)

    @property
    def is_put_away(self) -> bool:
        return bool(self.where and self.where.is_put_away)

    @cached_property
    def is_automatic(self) -> bool:
        """Tells whether software sent it in response to other mail.

        An automatic reply, a read receipt or a bounce answers nothing, whoever sends it.
        """
        message = self.message
        is_generated = message.outgoing and message.is_generated
        return is_generated or message.is_auto_reply or message.is_read_receipt or message.is_report

    @cached_property
    def is_invitation(self) -> bool:
        """Tells whether it asks for nothing but to come to its meeting."""
        if not self.event or self.bills:
            return False
        if self.event.rsvp and self.event.event.uid:
            return True
        is_about_it = self.event.rsvp or self.judgment.category == "meeting" or self.traits.occasion
        return bool(is_about_it) and not self.traits.asks_for_work

    @property
    def is_notice(self) -> bool:
        """Tells whether a machine wrote it, about something other than a bill, a meeting or a parcel."""
        return bool(self.traits.machine) and not (self.payments or self.event or self.delivery)

    @cached_property
    def topic(self) -> str:
        return topic_of(self.message.subject)

    @cached_property
    def subject_words(self) -> list[str]:
        return topic_words(self.topic)

    @cached_property
    def request_words(self) -> list[str]:
        return topic_words(self.traits.request or self.judgment.summary)

    @cached_property
    def patch_tag(self) -> str:
        """Returns a tag such as "patch v2 1/3" if it is a patch itself, and not a reply to one."""
        tag = None if self.message.is_reply else PATCH_TAG.match(self.message.subject[:200])
        return tag[1].lower() if tag else ""

    @property
    def patch_version(self) -> int:
        return int(number[1]) if (number := PATCH_VERSION.search(self.patch_tag)) else 1

    @cached_property
    def patch_name(self) -> str:
        """Returns what a patch's versions share. A backport has the same title, and its branch in the tag."""
        branch = PATCH_COUNTERS.sub("", self.patch_tag).split()
        return f"{self.message.author_email} {branch} {self.topic}"

    @cached_property
    def joined_keys(self) -> list[str]:
        """Returns the keys of the transactions, the event and the delivery that it is a part of."""
        rows = [
            *(member.transaction for member in self.payments),
            *([self.event.event] if self.event else []),
            *([self.delivery.delivery] if self.delivery else []),
        ]
        return [f"{row._meta.model_name} {row.first_message_id} {row.position}" for row in rows]

    @cached_property
    def likeness_keys(self) -> list[str]:
        """Returns the keys under which a request meets those that may be like it."""
        author = self.message.author_email
        if self.patch_tag:
            series = re.sub(r"\d+(?=/)", "", self.patch_tag)
            return [f"patch {author} {self.topic}", f"series {author} {series}"]
        if self.is_notice:
            mark = self.marks.get("received")
            # A machine may write for years, and what the reader has dealt with need not be loaded again.
            is_dealt_with = self.is_put_away or (mark and mark.state == Mark.State.DONE)
            return [] if is_dealt_with else [f"notice {self.traits.machine} {self.subject_words[:1]}"]
        texts = {"subject": self.subject_words, "request": self.request_words}
        return [f"{name} {author} {sorted(words)}" for name, words in texts.items() if words]

    @cached_property
    def keys(self) -> Keys:
        linked = [f"thread {self.message.thread}", *self.joined_keys]
        keys = Keys(offers=list(linked))
        if self.is_request:
            keys.seeks += linked
            keys.share(*self.likeness_keys)
            keys.offers += self.about_keys([*self.subject_words, *self.request_words])
        keys.seeks += self.update_keys
        if words := self.sent_note:
            keys.seeks += linked if words.request or words.promise else []
            keys.seeks += self.delivery_keys(words.promise)
            keys.offers += self.delivery_keys(words.delivery and f"{words.delivery} {self.topic}")
        return keys

    @cached_property
    def update_words(self) -> list[str]:
        return topic_words(self.traits.update_about)

    @cached_property
    def update_keys(self) -> list[str]:
        """Returns the keys by which it may withdraw or extend its writer's request in another thread."""
        is_update = self.verdict and self.traits.update in (Traits.Update.WITHDRAWN, Traits.Update.EXTENDED)
        return self.about_keys(self.update_words or self.subject_words) if is_update else []

    def about_keys(self, words: list[str]) -> list[str]:
        return [f"about {self.message.author_email} {word}" for word in words[:MOST_WORDS]]

    def delivery_keys(self, sentence: str) -> list[str]:
        words = topic_words(sentence)[:MOST_WORDS]
        return [f"sent {to} {word}" for to in self.message.to[:MOST_RECIPIENTS] for word in words]


def load_facts(scope: Scope, message_ids: list[int]) -> list[MessageFacts]:
    """Loads the facts of these messages. Received mail counts once it is judged."""
    messages = scope.messages(message_ids).filter(Q(outgoing=True) | Q(verdict__isnull=False))
    unneeded = {field.name for field in Message._meta.fields} - {"id", *HEADERS, *ADDRESSING}
    messages = messages.select_related("verdict__judgment", "traits", "sent_note").defer(*unneeded)
    found: dict[int, MessageFacts] = {}
    for message in messages.annotate(opening=Left("text", LONGEST_AWAY_NOTICE + 1)):
        message.text = message.opening
        found[message.pk] = facts = MessageFacts(message)
        if message.outgoing:
            facts.sent_note = getattr(message, "sent_note", None)
        else:
            facts.verdict = message.verdict
    if not (ids := [pk for pk, facts in found.items() if facts.bucket != "noise"]):
        return list(found.values())

    for pk, where in copy_states(Copy.objects.filter(message__in=ids)).items():
        found[pk].where = where
    for mark in Mark.objects.filter(message__in=ids):
        found[mark.message_id].marks[mark.loop] = mark
    for pk, at in Correction.objects.filter(pk__in=ids).values_list("pk", "at"):
        found[pk].corrected_at = at
    payments = TransactionMessage.objects.filter(message__in=ids).select_related("transaction")
    for payment in payments.order_by("position"):
        found[payment.message_id].payments.append(payment)
    events = EventMessage.objects.filter(message__in=ids, event__kind=Kind.MEETING).select_related("event")
    for event in events.order_by("event__first_message", "event__position"):
        found[event.message_id].event = found[event.message_id].event or event
    for delivery in DeliveryMessage.objects.filter(message__in=ids).select_related("delivery"):
        found[delivery.message_id].delivery = delivery
    return list(found.values())
