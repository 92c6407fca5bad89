"""Builds the template context for the briefing page."""

from collections import Counter
from typing import Any

from apps.assistant.workflows import ASSISTANT
from apps.briefing.cards import MOST_TODAY
from apps.briefing.models import Visits
from apps.briefing.morning import (
    MOST_ON_AGENDA,
    TEXT_LENGTH,
    TITLE_LENGTH,
    agenda,
    beyond_today,
    folds,
    is_plain_noise,
    news_line,
    promotions_line,
)
from apps.briefing.newsletters import interests_first
from apps.briefing.outline import day, delivery_news, joined, own_category, parcels_in_transit, warnings
from apps.briefing.sections import TITLES
from apps.briefing.types import Briefing, Card
from apps.core.text import one_line
from apps.dashboard.card_links import add_links
from apps.dashboard.charts import weekly_spending
from apps.followups.queries import SentItem
from apps.harness.selection import chosen_name
from apps.money.sums import CurrencyTotals
from apps.runs.models import Json
from apps.triage.choices import BUCKETS

# An opened fold shows this many at once, and loads the rest when asked.
UNFOLDED = {"action": 0, "older": 0, "closed": 0, "newsletters": 0, "fyi": 6}
USUALLY_UNFOLDED = 5
FIRST_LOADED = MOST_TODAY + 1
FOLDS = (*TITLES, "older", "closed", "newsletters")
READ_ONCE = ("people", "stories", "radar", "fyi")
RECENT_PAYMENTS = 3
MOST_CLOSED_SHOWN = 20


class BriefingPage:
    def __init__(self, briefing: Briefing, visits: Visits | None = None) -> None:
        """Prepares a briefing for display. Without `visits` it is a past briefing, shown as it was."""
        self.briefing, self.visits = briefing, visits
        self.messages = {message.id: message for message in briefing.messages}
        self.seen_up_to = max(visits.caught_up, visits.seen_before_today) if visits else 0
        self.has_model = bool(visits and chosen_name(ASSISTANT.name))
        # An earlier release's digest does not say which cards are today's.
        self.today = briefing.current_actions[:MOST_TODAY] if "action" in briefing.titles else []
        for card in self.today:
            card.today = True

    def context(self) -> Json:
        briefing, entries = self.briefing, agenda(self.briefing)
        sections = [self.section(key, fold.title) | {"fold": fold} for key, fold in folds(briefing).items()]
        today = self.shaped("action", self.today)
        for card in today:
            card |= {
                "title": one_line(card["title"], TITLE_LENGTH),
                "text": one_line(card["text"], TEXT_LENGTH),
            }
        return {
            "briefing": briefing,
            "is_live": bool(self.visits),
            "has_model": self.has_model,
            "news": news_line(briefing),
            "warnings": warnings(briefing),
            "today": today,
            "beyond_today": beyond_today(briefing),
            "agenda": entries[:MOST_ON_AGENDA],
            "more_on_agenda": len(entries[MOST_ON_AGENDA:]),
            "sections": sections,
            "promotions": promotions_line(briefing),
            "can_catch_up": bool(self.visits and briefing.newest > self.visits.caught_up),
            "closed": briefing.closed[:MOST_CLOSED_SHOWN],
            "more_closed": MOST_CLOSED_SHOWN if briefing.closed[MOST_CLOSED_SHOWN:] else None,
        }

    def section(self, key: str, title: str) -> Json:
        section, briefing = {"key": key, "title": title}, self.briefing
        if key == "money":
            return {**section, "shown": [self.money(block) for block in briefing.money]}
        if key == "schedule":
            parcels = [(each, delivery_news(each)) for each in parcels_in_transit(briefing)]
            return {
                **section,
                "shown": briefing.schedule,
                "deadlines": briefing.deadlines,
                "parcels": parcels,
            }
        items = self.items(key)
        unread = [item for item in items if key not in READ_ONCE or newest_of(item) > self.seen_up_to]
        count = UNFOLDED.get(key, USUALLY_UNFOLDED)
        shown = unread[:count] + [item for item in unread[count:] if key in READ_ONCE and item.surfaced]
        ids = set(map(id, shown))
        unloaded = {"action": briefing.unloaded_current, "older": briefing.unloaded_older}.get(key, 0)
        return {
            **section,
            "shown": self.shaped(key, shown),
            "folded": [item for item in items if id(item) not in ids],
            "folded_count": len(items) - len(shown) + unloaded,
            "unread": len(unread) - len(shown) + unloaded,
            "total": len(items) + unloaded,
        }

    def items(self, key: str) -> list[Any]:
        briefing = self.briefing
        match key:
            case "action":
                return briefing.current_actions[MOST_TODAY:]
            case "older":
                return briefing.older_actions
            case "noise":
                return self.noise()
            case "newsletters":
                return interests_first(briefing.newsletters)
            case "radar":
                # The plain extracts say less than the headlines that stand below them.
                return [
                    card
                    for card in briefing.radar
                    if card.is_narrated or not (self.visits or briefing.newsletters)
                ]
            case "second_look":
                unsure = (message for message in briefing.messages if message.unsure)
                return [Card(title=each.subject, text=each.summary, messages=[each.id]) for each in unsure]
        return list(getattr(briefing, key))

    def shaped(self, key: str, items: list[Any]) -> list[Any]:
        if key in ("noise", "closed") or not items:
            return items
        if key == "newsletters":
            return [vars(issue) | {"is_new": self.briefing.is_new(issue.message)} for issue in items]
        cards = [
            self.sent_card(item, key) if isinstance(item, SentItem) else self.card(item) for item in items
        ]
        if self.visits:
            add_links(cards)
        return cards

    def card(self, card: Card) -> Json:
        about = [*card.messages, *card.cites]
        lead = self.messages[about[0]]
        return {
            **vars(card),
            "loop": "received",
            "lead": lead.id,
            "ids": ",".join(map(str, card.messages)),
            "about": ",".join(map(str, about[:20])),
            "is_new": self.briefing.is_new(max(about)),
            "deadline": card.deadline and day(card.deadline, self.briefing.today),
            "byline": joined(
                one_line(lead.sender, 40),
                (not card.overdue and card.why) or day(lead.received_at, self.briefing.today),
                about[1:] and f"{len(about)} messages",
            ),
            "category": own_category(lead),
            "moves": [bucket for bucket in BUCKETS if bucket != lead.bucket],
        }

    def sent_card(self, sent: SentItem, loop: str) -> Json:
        return {
            "loop": loop,
            **dict.fromkeys(["lead", "ids", "about"], sent.id),
            "title": sent.subject,
            "text": sent.text,
            "deadline": sent.due and day(sent.due, self.briefing.today),
            "overdue": bool(sent.due and sent.due < self.briefing.today),
            "byline": joined(sent.to and f"to {sent.to}", day(sent.sent_at, self.briefing.today)),
            "is_new": self.briefing.is_new(sent.id),
        }

    def noise(self) -> list[Json]:
        suspicious = {pk for card in self.briefing.suspicious for pk in card.messages}
        noise = [m for m in self.messages.values() if is_plain_noise(m) and m.id not in suspicious]
        latest = {message.sender_email: message for message in reversed(noise)}
        counts = Counter(message.sender_email for message in noise)
        return [
            {"sender": latest[address].sender, "lead": latest[address].id, "count": count}
            for address, count in counts.most_common()
        ]

    def money(self, block: CurrencyTotals) -> Json:
        owed = [line for line in block.payments if line.is_owed]
        recent = [line for line in block.payments if line.direction != "due"][:RECENT_PAYMENTS]
        window = self.briefing.window
        chart = weekly_spending(block.payments, window.since.date(), window.until.date())
        return {**vars(block), "listed": [*owed[:10], *recent], "chart": chart}


def newest_of(card: Card) -> int:
    return max([*card.messages, *card.cites])
