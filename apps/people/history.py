"""Works out the reader's history with a message's sender and list, and spots look-alike names and domains.

The history is as it stood when the message arrived.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from apps.core.addresses import canonical
from apps.mail.models import WEBMAIL, MailHeaders
from apps.mail.reading.subjects import REPLY_PREFIX, topic_of
from apps.people.history_entries import NOBODY, HistoryEntry, group_key, list_key
from apps.people.tags import answered_tags, tags_of

LOOK_BACK = timedelta(days=180)
LONGEST_SILENCE = timedelta(days=30)
LEAST_HABIT = 3  # It takes this many messages to show what the reader usually does.
MOST_MESSAGES = 40  # A sender's latest messages say enough.
MOST_LIST_MESSAGES = 2000


@dataclass(frozen=True)
class Relation:
    written_to: int = 0  # This counts the reader's messages to the sender.
    received: int = 0
    answered: int = 0
    alike: int = 0  # This counts the sender's messages whose subject opens as this one's does.
    list_posts: int = 0  # This counts the reader's messages to its list.
    ignored_group: bool = False  # Much has come to its To address before, and the reader answered none.
    own_topic: bool | None = None  # It is None unless the reader answers some subject tags and not others.
    in_thread: bool = False
    replies_to_reader: bool = False
    reader_names: tuple[str, ...] = ()
    has_namesake: bool = False  # It bears the name of someone whom the reader writes to elsewhere.
    imitates_domain: bool = False

    @property
    def is_known(self) -> bool:
        return self.written_to > 0

    @property
    def is_usually_answered(self) -> bool:
        return self.answered >= LEAST_HABIT and 2 * self.answered >= self.received


def template_of(subject: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", subject.casefold())[:2]


def before(entries: list[HistoryEntry], moment: datetime, most: int = MOST_MESSAGES) -> list[HistoryEntry]:
    end = bisect_left(entries, moment, key=lambda entry: entry.at)
    return entries[max(end - most, 0) : end]


class History:
    def __init__(self, entries: Iterable[HistoryEntry]) -> None:
        self.received: dict[str, list[HistoryEntry]] = defaultdict(list)
        self.sent: dict[str, list[HistoryEntry]] = defaultdict(list)
        self.sent_by_topic: dict[str, list[HistoryEntry]] = defaultdict(list)
        self.sent_at: dict[str, datetime] = {}  # The key is the Message-ID.
        self.replied_at: dict[str, datetime] = {}  # The key is the Message-ID that was answered.
        self.signed_at: dict[str, datetime] = {}  # The key is the name that the reader signed with.
        for entry in sorted(entries, key=lambda entry: (entry.at, entry.header_id)):
            if not entry.outgoing:
                self.received[entry.key].append(entry)
                continue
            self.sent[entry.key].append(entry)
            if not entry.key.startswith("<"):
                # A list's id is usually its address with a dot for the @.
                self.sent[list_key(entry.key.replace("@", "."))].append(entry)
            self.sent_by_topic[topic_of(entry.subject)].append(entry)
            self.sent_at.setdefault(entry.header_id, entry.at)
            self.replied_at.setdefault(entry.in_reply_to, entry.at)
            self.signed_at.setdefault(entry.sender_name, entry.at)
        self.sent_at.pop("", None)
        self.replied_at.pop("", None)
        # A cache around a bound method would be a cycle, and keep a large history in memory long after use.
        self.answer_times: dict[HistoryEntry, datetime | None] = {}
        self.tags_by_key: dict[tuple[str, datetime], set[str]] = {}

    def relation(self, mail: MailHeaders) -> Relation:
        now, sender = mail.received_at, canonical(mail.sender_email)
        earlier = [entry for entry in before(self.received[sender], now) if entry.at >= now - LOOK_BACK]
        written = before(self.sent[sender], now) if sender else []
        posts = before(self.sent[list_key(mail.list_id)], now) if mail.list_id else []
        last = [
            entry for entry in (posts if mail.list_id else written)[-1:] if entry.at >= now - LOOK_BACK / 2
        ]
        own_tags = (
            self.own_tags(list_key(mail.list_id) if mail.list_id else sender, last[0].at) if last else set()
        )
        own = [self.sent_at.get(reference, now) < now for reference in mail.references]
        topic = topic_of(mail.subject)
        on_topic = [e for e in before(self.sent_by_topic[topic], now, 200) if e.at >= now - LONGEST_SILENCE]
        to_sender = any(entry.key in (sender, NOBODY) for entry in on_topic)
        template = template_of(mail.subject)
        return Relation(
            written_to=len(written),
            received=len(earlier),
            answered=sum((self.answer_time(entry) or now) < now for entry in earlier),
            alike=0 if mail.is_reply else sum(template_of(entry.subject) == template for entry in earlier),
            list_posts=len({entry.at for entry in posts}),
            ignored_group=self.is_ignored(group_key(mail), now),
            own_topic=bool(own_tags & tags_of(mail.subject)) if own_tags else None,
            in_thread=any(own) or bool(topic and on_topic and (to_sender or mail.is_reply)),
            replies_to_reader=own[-1] if own else mail.is_reply and to_sender,
            reader_names=tuple(
                sorted(name for name, at in self.signed_at.items() if at < now and "@" not in name)[:10]
            ),
            has_namesake=not written and self.has_namesake(mail),
            imitates_domain=not written and self.imitates_domain(mail),
        )

    def is_ignored(self, key: str, now: datetime) -> bool:
        earlier = [entry for entry in before(self.received[key], now) if entry.at >= now - LOOK_BACK]
        return len(earlier) >= LEAST_HABIT and all(
            (self.answer_time(entry) or now) >= now for entry in earlier
        )

    def answer_time(self, received: HistoryEntry) -> datetime | None:
        if received not in self.answer_times:
            self.answer_times[received] = self.find_answer(received)
        return self.answer_times[received]

    def own_tags(self, key: str, last_sent: datetime) -> set[str]:
        if (key, last_sent) not in self.tags_by_key:
            self.tags_by_key[key, last_sent] = self.find_own_tags(key, last_sent)
        return self.tags_by_key[key, last_sent]

    def find_answer(self, received: HistoryEntry) -> datetime | None:
        """Returns when the reader answered. A reply that lost its references is known by its subject."""
        if at := self.replied_at.get(received.header_id):
            return at
        later = self.sent_by_topic[topic_of(received.subject)]
        for reply in later[bisect_left(later, received.at, key=lambda entry: entry.at) :]:
            if reply.at > received.at + LONGEST_SILENCE:
                break
            # Apple Mail's listings give neither the recipient nor the "Re:".
            is_reply = REPLY_PREFIX.match(reply.subject) or (reply.key == NOBODY and reply.subject)
            if reply.key in (received.key, NOBODY) and is_reply and not reply.in_reply_to:
                return reply.at
        return None

    def find_own_tags(self, key: str, last_sent: datetime) -> set[str]:
        """Returns the tags that the reader answered on a list or from a sender, up to their last message."""
        until = last_sent + timedelta(microseconds=1)
        conversations: dict[str, tuple[frozenset[str], bool]] = {}
        for entries in (self.received[key], self.sent[key]):
            for entry in before(entries, until, MOST_LIST_MESSAGES):
                if entry.at >= last_sent - LOOK_BACK / 2:
                    topic, tags = topic_and_tags(entry.subject)
                    conversations[topic] = tags, entry.outgoing
        return answered_tags(list(conversations.values()))

    @cached_property
    def domains(self) -> dict[str, datetime]:
        """Returns when the reader first wrote to each firm."""
        first = sorted(
            ((sent[0].at, key) for key, sent in self.sent.items() if sent and "@" in key), reverse=True
        )
        domains = {key.rpartition("@")[2]: at for at, key in first}
        return {domain: at for domain, at in domains.items() if not WEBMAIL.fullmatch(domain)}

    @cached_property
    def acquaintances(self) -> dict[str, list[tuple[datetime, datetime]]]:
        """Returns by name when each person wrote, and when the reader first wrote to them."""
        known = defaultdict(list)
        for key, received in self.received.items():
            for entry in received if "@" in key and self.sent.get(key) else []:
                known[entry.sender_name.casefold()].append((entry.at, self.sent[key][0].at))
        return known

    def has_namesake(self, mail: MailHeaders) -> bool:
        now = mail.received_at
        if " " not in mail.sender or self.domains.get(mail.sender_domain, now) < now:
            return False
        times = self.acquaintances.get(mail.sender.casefold(), [])
        return any(now - LOOK_BACK <= wrote < now and written_to < now for wrote, written_to in times)

    def imitates_domain(self, mail: MailHeaders) -> bool:
        domain, now = mail.sender_domain, mail.received_at
        return any(at < now and looks_like(domain, known) for known, at in self.domains.items())


@lru_cache(maxsize=2 * MOST_LIST_MESSAGES)
def topic_and_tags(subject: str) -> tuple[str, frozenset[str]]:
    return topic_of(subject), tags_of(subject)


def looks_like(domain: str, known: str) -> bool:
    if abs(len(domain) - len(known)) > 1 or (domain[:2] != known[:2] and domain[2:5] not in known[:6]):
        return False
    is_other_name = domain.partition(".")[0] != known.partition(".")[0]
    return is_other_name and SequenceMatcher(None, domain, known).ratio() >= 0.9
