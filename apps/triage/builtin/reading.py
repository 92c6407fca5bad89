"""Defines `Reading`, the classifier's analysis of one message: its sentences, requests, cues and deadline.

Each part is computed on first use.
"""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple
from zoneinfo import ZoneInfo

from apps.core.models import Preferences
from apps.mail.models import Message, Shelf
from apps.mail.reading.subjects import PREFIXES
from apps.people.history import Relation
from apps.text.dates import find_days
from apps.text.deadlines import find_deadline
from apps.text.folding import LINK, fold, lowered, stems
from apps.text.lexicon import either, words
from apps.text.passages import before_footer, prose, split_forwarded
from apps.text.phrases import Phrases
from apps.text.requests import ASKS, LOSS, NOTHING_TO_DO, intent_of, is_demand
from apps.text.sentences import sentences
from apps.triage.builtin.audience import Addressee, Audience, audience_of

KINDS = "bounce sign_up subscription automatic pitch parcel own_affairs affection"
CUES = Phrases(*(f"kinds.{kind}" for kind in KINDS.split()), "payments.appeal", "payments.advert")
NO_ACTION = re.compile(rf"(?:\w+ ){{0,2}}{either('requests.no_action')}[\w ]{{0,25}}[.!]?$")
BARGAIN = words("requests.bargain")
PICKUP = words("requests.pickup")
MOST_SENTENCES = 40
BULK_SENTENCES = 20  # A real request in bulk mail comes early.
LONG_SENTENCE, BRIEF = 150, 120
OPENING, ENDING = 1500, 700
MOST_TYPED_LINKS = 3
REQUEST_FROM, LEAST_REQUEST = 0.5, 0.3


class Sentence(NamedTuple):
    text: str
    request: float  # This is the chance that it asks for something.
    addressee: Addressee


@dataclass(frozen=True)
class Reading:
    message: Message
    preferences: Preferences
    zone: ZoneInfo
    relation: Relation

    @cached_property
    def audience(self) -> Audience:
        return audience_of(self.message, self.preferences, self.relation)

    @cached_property
    def passages(self) -> tuple[str, str]:
        return split_forwarded(self.message.text)

    @cached_property
    def text(self) -> str:
        """Returns what the sender wrote, without earlier mail, a patch, links or small print."""
        return before_footer(LINK.sub("", prose(self.passages[0]))).strip()

    @property
    def is_bulk(self) -> bool:
        """Tells whether it is bulk mail, and no reply to the reader.

        A seller's tool adds list headers even to the answer to the reader's own question.
        """
        return self.message.is_bulk and not self.relation.replies_to_reader

    @property
    def forwarded(self) -> str:
        return self.passages[1]

    @property
    def is_bare_forward(self) -> bool:
        return bool(self.forwarded) and not self.sentences

    @cached_property
    def stems(self) -> list[str]:
        return stems(self.text[:OPENING])

    @cached_property
    def cues(self) -> Counter[str]:
        """Counts the phrases that tell kinds of mail apart, at the two ends where they gather."""
        own = f"{self.passages[0] if self.forwarded else self.message.text}\n{self.message.signature}"
        ends = f"{self.message.subject}\n{own[:OPENING]}\n{own[OPENING:][-ENDING:]}"
        senses = Counter(sense for sense, _ in CUES.find(fold(LINK.sub("", ends))))
        return senses - Counter(subscription=senses["subscription"] * self.relation.replies_to_reader)

    @cached_property
    def is_from_own_name(self) -> bool:
        """Tells whether the address spells the sender's name, as a person's does."""
        name = stems(self.message.sender.partition("@")[0])
        mailbox = self.message.sender_email.partition("@")[0]
        return 1 < len(name) < 5 and any(len(word) > 2 and word[:4] in mailbox for word in name)

    @cached_property
    def looks_typed(self) -> bool:
        """Tells whether it has none of the marks that software or a publisher leaves."""
        message, has_footer = (
            self.message,
            any(self.cues[kind] for kind in ("subscription", "automatic", "appeal")),
        )
        has_links = len(message.links) > MOST_TYPED_LINKS and not self.forwarded
        is_filed = message.shelf in (Shelf.SOCIAL, Shelf.UPDATES, Shelf.PAPER_TRAIL)
        return not (self.is_bulk or message.has_machine_sender or has_footer or has_links or is_filed)

    @property
    def is_plain_pitch(self) -> bool:
        return self.cues["pitch"] >= 2 and not (self.relation.is_known or self.audience.is_colleague)

    @cached_property
    def sentences(self) -> list[Sentence]:
        most = BULK_SENTENCES if self.is_bulk else MOST_SENTENCES
        written = sentences(self.text[: most * LONG_SENTENCE])[:most]
        # People also put the whole request in the subject, above a word of thanks.
        subject = lowered(self.message.subject)
        asks = len(self.text) < BRIEF and self.looks_typed and (ASKS.search(subject) or subject.endswith("?"))
        if (asks or not written) and not (self.forwarded or PREFIXES.match(subject) or self.message.is_reply):
            written.append(self.message.subject)
        addressees = self.audience.addressees(written)
        return [
            Sentence(text, intent_of(text)["request"], to)
            for text, to in zip(written, addressees, strict=True)
        ]

    @cached_property
    def asking(self) -> list[Sentence]:
        """Returns the sentences that may be for the reader, the likeliest request first."""
        return sorted((s for s in self.sentences if s.addressee != "other"), key=lambda s: -s.request)

    @property
    def requests(self) -> list[str]:
        return [sentence.text for sentence in self.asking if sentence.request > REQUEST_FROM]

    @cached_property
    def demand(self) -> str | None:
        """Returns the sentence that says that something has failed, is overdue or must be done by a day."""
        subject = [] if self.message.is_reply or self.forwarded else [self.message.subject]
        return next(
            filter(is_demand, [*(s.text for s in self.sentences if s.addressee != "other"), *subject]), None
        )

    @cached_property
    def ultimatum(self) -> tuple[str, date] | None:
        """Returns a last day and the sentence that names it, if the reader then loses more than a bargain."""
        written = [s.text for s in self.sentences] if LOSS.search(lowered(self.text[:OPENING])) else []
        for position, sentence in enumerate(written):
            if LOSS.search(lowered(sentence)) and not BARGAIN.search(lowered(sentence)):
                for near in (sentence, *written[max(position - 1, 0) : position + 2]):
                    if day := find_deadline([near], self.day_sent):
                        return near, day
                # "It will be sent back on 3 May" needs no "by".
                if days := [day for day in find_days(sentence, self.day_sent)[:1] if day > self.day_sent]:
                    return sentence, days[0]
        return None

    @property
    def request_passages(self) -> list[str]:
        """Returns the sentences that may hold the day by which the reader must act."""
        written = [sentence.text for sentence in self.sentences]
        asked = [*filter(None, [self.demand]), *(s.text for s in self.asking if s.request > LEAST_REQUEST)]
        if self.awaits_pickup:
            return [*asked, *written]
        # "Could you sign it? It is due on Friday" names its day next door, but a promise's day is none.
        beside = [
            near for at, s in enumerate(written) if s in asked for near in written[max(at - 1, 0) : at + 2]
        ]
        return [
            *asked,
            *(s for s in [*beside, self.message.subject] if asked and intent_of(s)["promise"] < 0.3),
        ]

    @cached_property
    def deadline(self) -> date | None:
        """Returns the day that a request names. Any other date in the message is none."""
        return self.ultimatum[1] if self.ultimatum else find_deadline(self.request_passages, self.day_sent)

    @cached_property
    def awaits_pickup(self) -> bool:
        return bool(PICKUP.search(lowered(f"{self.message.subject}\n{self.text[:500]}")))

    @cached_property
    def says_nothing_to_do(self) -> bool:
        return bool(NOTHING_TO_DO.search(lowered(f"{self.message.subject}\n{self.text[:OPENING]}")))

    @property
    def waives_action(self) -> bool:
        """Tells whether its last word on the matter is a plain "No action is required"."""
        for sentence in reversed(self.sentences) if self.says_nothing_to_do else []:
            if NO_ACTION.match(lowered(sentence.text)):
                return not any("?" in request for request in self.requests)
            if sentence.request > REQUEST_FROM:
                break
        return False

    @property
    def day_sent(self) -> date:
        return self.message.day_sent(self.zone)
