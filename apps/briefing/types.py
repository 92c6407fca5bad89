"""Defines the dataclasses of a briefing, which every page, file and tool gets.

Written out, they are digest.json version 1.
"""

from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property

from apps.core.json_types import Internal, Moment
from apps.followups.queries import ClosedItem, SentItem
from apps.money.queries import RunningSubscription
from apps.money.sums import CurrencyTotals
from apps.schedule.queries import ListedDelivery, Occasion, ScheduleEntry
from apps.text.links import Link, host_of
from apps.triage.corrections import SuggestedRule


@dataclass(kw_only=True)
class ListedPayment:
    merchant: str
    amount: Decimal
    currency: str
    direction: str
    kind: str
    due_date: date | None
    evidence: str


@dataclass(kw_only=True)
class ListedMeeting(Occasion):
    cancelled: bool


@dataclass(kw_only=True, slots=True)
class ListedMessage:
    id: int
    message_id: str | None
    thread: str
    sources: list[str] = field(default_factory=list)
    sender: str
    sender_email: str
    subject: str
    received_at: Moment
    link: str | None = None
    flags: list[str] = field(default_factory=list)
    bucket: str
    category: str
    summary: str
    reason: str
    importance: int
    topics: list[str]
    deadline: date | None
    decided_by: str
    unsure: bool
    closed: str | None = None
    closed_because: str | None = None
    payment: ListedPayment | None = None
    payments: list[ListedPayment] = field(default_factory=list)
    meeting: ListedMeeting | None = None
    left_out: str | None = None

    item: Internal[int | None] = None  # This is the id of its open item.
    surfaced: Internal[bool] = False
    muted: Internal[bool] = False
    suspicious: Internal[bool] = False
    addresses_an_ai: Internal[bool] = False
    is_promotion: Internal[bool] = False

    def is_open(self, bucket: str) -> bool:
        return self.bucket == bucket and not self.closed


@dataclass(kw_only=True)
class Card:
    title: str
    text: str
    messages: list[int]
    cites: list[int] = field(default_factory=list)
    importance: int = 0
    deadline: date | None = None
    overdue: bool = False
    surfaced: bool = False
    flagged: bool = False
    older: bool = False
    today: bool = False
    why: str = ""  # It says why an action card ranks where it does.
    links: list[Link] = field(default_factory=list)  # These lead to the stories that a radar card tells of.
    is_narrated: bool = False


@dataclass
class IssueItem:
    title: str
    link: str | None
    on_interests: bool = False

    @property
    def host(self) -> str:
        return host_of(self.link or "")


@dataclass
class Issue:
    sender: str
    message: int
    title: str
    items: list[IssueItem]


@dataclass
class Deadline:
    title: str
    date: date
    amount: Decimal | None
    currency: str | None
    messages: list[int]


@dataclass(kw_only=True)
class SourceOutcome:
    name: str
    status: str
    reason: str | None
    messages: int = 0
    fault: Internal[str] = ""  # It completes the headline's "NAME …".
    notices: Internal[tuple[str, ...]] = ()


@dataclass
class RunSummary:
    id: int
    status: str
    model: str | None
    model_calls: int
    tokens: int
    cost: str | None


@dataclass
class Span:
    since: Moment
    until: Moment


@dataclass
class ArrangedSection:
    key: str
    title: str
    hidden: bool


@dataclass(kw_only=True)
class Briefing:
    """Holds a whole briefing. A field has a default where an earlier release's digest lacks it."""

    version: int = 1
    generated_at: Moment
    run: RunSummary | None = None
    window: Span
    headline: str
    notices: list[str]
    sources: list[SourceOutcome]
    counts: dict[str, int]
    messages: list[ListedMessage]
    suspicious: list[Card]
    action: list[Card]
    stories: list[Card]
    people: list[Card]
    radar: list[Card]
    fyi: list[Card]
    waiting: list[SentItem]
    promised: list[SentItem]
    closed: list[ClosedItem] = field(default_factory=list)
    money: list[CurrencyTotals]
    subscriptions: list[RunningSubscription]
    schedule: list[ScheduleEntry]
    deliveries: list[ListedDelivery] = field(default_factory=list)
    newsletters: list[Issue] = field(default_factory=list)
    deadlines: list[Deadline]
    suggested_rules: list[SuggestedRule]
    sections: list[ArrangedSection]
    # A page loads only the first action cards, and these count the others.
    unloaded_current: Internal[int] = 0
    unloaded_older: Internal[int] = 0
    read_up_to: Internal[int] = 0  # A message with a higher id is new. With 0, the reader has never looked.
    pressing: Internal[int] = 0  # This counts the action cards that are new or due by tomorrow.

    @property
    def today(self) -> date:
        return self.generated_at.date()

    def is_new(self, message_id: int) -> bool:
        return 0 < self.read_up_to < message_id

    def is_new_request(self, card: Card) -> bool:
        return not self.new_requests.isdisjoint(card.messages)

    def is_pressing(self, card: Card) -> bool:
        tomorrow = self.today + timedelta(days=1)
        return self.is_new_request(card) or (card.deadline or date.max) <= tomorrow

    @cached_property
    def new_requests(self) -> set[int]:
        return {m.id for m in self.messages if self.is_new(m.id) and m.is_open("action")}

    @property
    def newest(self) -> int:
        return max(
            (each.id for rows in (self.messages, self.waiting, self.promised) for each in rows), default=0
        )

    @property
    def current_actions(self) -> list[Card]:
        return [card for card in self.action if not card.older]

    @property
    def older_actions(self) -> list[Card]:
        return [card for card in self.action if card.older]

    @property
    def current_count(self) -> int:
        return len(self.current_actions) + self.unloaded_current

    @property
    def older_count(self) -> int:
        return len(self.older_actions) + self.unloaded_older

    @property
    def titles(self) -> dict[str, str]:
        """Returns the titles of the sections that are shown, by key and in order."""
        return {section.key: section.title for section in self.sections if not section.hidden}
