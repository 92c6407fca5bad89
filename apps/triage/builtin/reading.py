"""What the finders see in one message, and the same as features for the trained classifier."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from apps.core.models import Preferences
from apps.mail.models import Message, Shelf
from apps.mail.reading.subjects import FORWARD_PREFIX, REPLY_PREFIX
from apps.triage.builtin.linear import Features
from apps.triage.builtin.meetings import day_sent, find_meeting
from apps.triage.builtin.payments import find_payment
from apps.triage.builtin.requests import NOTHING_TO_DO, intent_of, is_demand
from apps.triage.builtin.sentences import Cues, before_footer, before_forward, sentences
from apps.triage.builtin.words import grams, stems
from apps.triage.meeting import Meeting
from apps.triage.payment import Payment

MACHINE_SENDER = re.compile(
    r"no.?reply|do.?not.?reply|no.?respond|ne.?pas.?repondre|nao.?respond|^(notif|alert|news|mailer|billing"
    r"|receipt|invoice|order|update|service|security|account|marketing|ship|tracking|statement|payment"
    r"|booking|reservation)\w*[@+.-]"
)
SALES_PITCH = Cues(
    r"(?:quick|brief|\d+[ -]min\w*) (?:call|demo|chat|intro)|book a (?:demo|time|call)|reaching out|we help"
    r"|(?:companies|teams|firms|businesses) like yours|came across|i noticed|bump\w*|worth a|not interested"
    r"|like yours|or you don't pay|quick question|\d\d minutes|right person|case stud\w+|free (?:audit|trial)"
    r"|our (?:platform|agency|clients)|leads",
    r"top of your inbox|circling back|someone else (?:on|at|in)|a priority for"
    r"|your (?:website|rankings?)|seo",
    r"sin (?:costo|compromiso)|tu sitio|más clientes|unverbindlich\w*|sans engagement|sem compromisso",
    r"ayudamos a|wir helfen|nous aidons|ajudamos|\d+ minut\w+",
)
VOCATIVE = re.compile(r"@\w|\w+ ?[,:–—-]")
MOST_SENTENCES = 40
BULK_SENTENCES = 12  # a real request in bulk mail comes early
TEXT_LENGTH = 2000
BRIEF = 200  # characters


@dataclass(frozen=True)
class Reading:
    message: Message
    text: str  # its opening, without small print
    sentences: list[str]
    asking: list[tuple[float, str]]  # the chance that a sentence is a request, likeliest first
    automatic: bool
    copied: bool  # the reader is only in Cc
    known: bool  # the reader had written to this sender
    pitch_phrases: int
    demand: str | None
    payment: Payment | None
    meeting: Meeting | None

    @property
    def requests(self) -> list[str]:
        return [sentence for chance, sentence in self.asking if chance > 0.5]

    @property
    def owes(self) -> bool:
        return self.payment is not None and self.payment.direction == "due" and not self.payment.autopay

    @property
    def is_pitch(self) -> bool:
        return self.pitch_phrases >= 2

    @property
    def is_plain_request(self) -> bool:
        """A person asks, in a message too brief for its words to tell much, or to be selling anything."""
        text = self.message.text
        is_brief = len(text) < BRIEF and not self.pitch_phrases and not NOTHING_TO_DO.are_in(text)
        is_question = self.known and text.rstrip().endswith("?")
        return not self.automatic and is_brief and self.asking[0][0] > (0.2 if is_question else 0.7)


def read(
    message: Message,
    preferences: Preferences,
    zone: ZoneInfo,
    known: bool,
    intent: Callable[[str], dict[str, float]] = intent_of,
) -> Reading:
    note = before_forward(message.text).strip() if FORWARD_PREFIX.match(message.subject) else ""
    body = before_footer(message.text)
    text = body[:TEXT_LENGTH]
    own_sentences = sentences(note or body)[: BULK_SENTENCES if message.is_bulk else MOST_SENTENCES]
    own = preferences.own_addresses
    copied = bool(own & set(message.cc)) and not own & set(message.to)
    mine, theirs = names_in(own), names_in({*message.to[:20], *message.cc[:20]} - own)

    def is_for_another(sentence: str) -> bool:
        words = stems(sentence) if copied or theirs else []
        named = words[:1] if VOCATIVE.match(sentence) else []
        return mine.isdisjoint(word[:4] for word in words) and (
            copied or any(name[:4] in theirs for name in named)
        )

    asking = [
        (intent(sentence)["request"] * (0.2 if is_for_another(sentence) else 1), sentence)
        for sentence in own_sentences or [message.subject]
    ]
    return Reading(
        message=message,
        text=text,
        sentences=own_sentences,
        asking=sorted(asking, key=lambda pair: -pair[0]),
        automatic=is_automatic(message),
        copied=copied,
        known=known,
        pitch_phrases=0 if known else SALES_PITCH.count(text),
        demand=next(filter(is_demand, [*own_sentences, message.subject]), None),
        payment=find_payment(message, day_sent(message, zone), preferences.currency),
        meeting=find_meeting(message, zone),
    )


def names_in(addresses: Iterable[str]) -> set[str]:
    """The first letters of each name, as addresses shorten them."""
    return {word[:4] for address in addresses for word in stems(address.partition("@")[0]) if len(word) > 1}


def is_automatic(message: Message) -> bool:
    generated = message.headers.get("auto-submitted", "no").lower() != "no"
    filed_with_machines = message.shelf in (Shelf.SOCIAL, Shelf.UPDATES, Shelf.PAPER_TRAIL)
    return (
        message.is_bulk
        or generated
        or filed_with_machines
        or bool(MACHINE_SENDER.search(message.sender_email))
    )


def features_of(reading: Reading) -> Features:
    message, payment, meeting = reading.message, reading.payment, reading.meeting
    text = reading.text
    mailbox, name = stems(message.sender_email.partition("@")[0]), stems(message.sender)
    named = bool(set(mailbox) & set(name)) and 1 < len(name) < 4
    writer = "bulk" if message.is_bulk else "machine" if reading.automatic else "person" if named else "desk"
    likeliest = reading.asking[0][0]
    holds = {
        "always": True,
        "known": reading.known,
        "copied": reading.copied,
        "many": len(message.to) + len(message.cc) > 2,
        "reply": message.references or REPLY_PREFIX.match(message.subject),
        "list": "list-id" in message.headers,
        "demand": reading.demand,
        "owes": reading.owes,
        "pitch": reading.is_pitch,
        "some pitch": reading.pitch_phrases,
        "brief": len(text) < BRIEF,
        "long": len(text) > 4 * BRIEF,
        "nothing to do": NOTHING_TO_DO.are_in(text),
        f"payment {payment and payment.direction}": payment,
        "meeting": meeting,
        "rsvp": meeting and meeting.rsvp,
        "two requests": reading.requests[1:],
        **{f"request {level}": likeliest > level for level in (0.1, 0.3, 0.5, 0.7, 0.85, 0.95)},
    }
    marks = [mark for mark, value in holds.items() if value]
    return Features(
        signals=[f"={who}{mark}" for mark in marks for who in ("", f"{writer} ")],
        bags=(
            *grams(stems(f"{message.subject}\n{text}")),
            {f"s:{word}" for word in stems(message.subject[:200])} | {f"@{word}" for word in mailbox},
            {f"r:{word}" for request in reading.requests[:2] for word in stems(request[:300])},
        ),
    )
