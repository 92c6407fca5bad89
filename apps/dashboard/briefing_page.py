"""Shapes a briefing for its template."""

from collections import Counter
from itertools import takewhile
from typing import Any

from apps.briefing.outline import JUDGES, day, delivery_news, joined, own_category, tally, under_way, warnings
from apps.briefing.sections import TITLES
from apps.briefing.types import Briefing, Card
from apps.dashboard.charts import weekly_spending
from apps.dashboard.models import Visits
from apps.followups.queries import SentItem
from apps.money.sums import Block
from apps.runs.models import Json
from apps.triage.facts import BUCKETS

# With these, a day of 80 messages is a couple of screens. The rest is one click away.
UNFOLDED = {"action": 12, "waiting": 5, "promised": 5, "fyi": 6, "noise": 5, "older": 0, "closed": 0}
USUALLY_UNFOLDED = 4
MOST_OVERDUE = 40
FOLDS = (*TITLES, "older", "closed")
READ_ONCE = ("people", "stories", "radar", "fyi")
NARROW = ("promised", "waiting", "schedule", "money")
RECENT_PAYMENTS = 3
MOST_CLOSED_SHOWN = 20


class Page:
    def __init__(self, briefing: Briefing, visits: Visits | None = None) -> None:
        """Without visits it is a past briefing, as it was."""
        self.briefing, self.visits = briefing, visits
        self.messages = {message.id: message for message in briefing.messages}
        self.read_up_to = max(visits.caught_up, visits.seen_before_today) if visits else 0

    def context(self) -> Json:
        sections = [self.section(key, title) for key, title in self.briefing.titles.items()]
        # The first run of narrow sections stands beside the others, so the markup keeps the reader's order.
        first = list(takewhile(lambda section: section["key"] not in NARROW, sections))
        aside = list(takewhile(lambda section: section["key"] in NARROW, sections[len(first) :]))
        return {
            "briefing": self.briefing,
            "is_live": bool(self.visits),
            "tally": tally(self.briefing),
            "warnings": warnings(self.briefing),
            "columns": {"first": first, "aside": aside, "rest": sections[len(first) + len(aside) :]},
            "newest": max(self.messages, default=0),
            "can_catch_up": any(s["shown"] for s in sections if s["key"] in READ_ONCE),
            "closed": self.briefing.closed[:MOST_CLOSED_SHOWN],
            "more_closed": MOST_CLOSED_SHOWN if self.briefing.closed[MOST_CLOSED_SHOWN:] else None,
            "snoozed": [message for message in self.messages.values() if message.closed == "snoozed"],
        }

    def section(self, key: str, title: str) -> Json:
        section, briefing = {"key": key, "title": title}, self.briefing
        if key == "money":
            return {**section, "shown": [self.money(block) for block in briefing.money]}
        if key == "schedule":
            parcels = [(each, delivery_news(each)) for each in under_way(briefing)]
            return {
                **section,
                "shown": briefing.schedule,
                "deadlines": briefing.deadlines,
                "parcels": parcels,
            }
        items = self.items(key)
        unread = [item for item in items if key not in READ_ONCE or newest_of(item) > self.read_up_to]
        count = UNFOLDED.get(key, USUALLY_UNFOLDED)
        if key == "action":  # What is overdue comes first.
            count = max(count, min(sum(card.overdue for card in unread), MOST_OVERDUE))
        shown = unread[:count]
        shown += [
            item for item in unread[count:] if isinstance(item, Card) and item.surfaced and not item.older
        ]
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
        if key == "noise":
            return self.noise()
        if key == "second_look":
            unsure = (message for message in self.messages.values() if message.unsure)
            return [Card(title=each.subject, text=each.summary, messages=[each.id]) for each in unsure]
        name = {"action": "current_actions", "older": "older_actions"}.get(key, key)
        return list(getattr(self.briefing, name))

    def shaped(self, key: str, items: list[Any]) -> list[Any]:
        if key in ("waiting", "promised"):
            return [self.sent_card(sent, key) for sent in items]
        return items if key in ("noise", "closed") else list(map(self.card, items))

    def card(self, card: Card) -> Json:
        about = [*card.messages, *card.cites]
        lead = self.messages[about[0]]
        return {
            **vars(card),
            "loop": "received",
            "lead": lead.id,
            "ids": ",".join(map(str, card.messages)),
            "about": ",".join(map(str, about[:20])),
            "is_new": bool(self.visits and max(about) > self.visits.seen_last_visit),
            "deadline": card.deadline and day(card.deadline),
            "byline": joined(lead.sender, day(lead.received_at), about[1:] and f"{len(about)} messages"),
            "judge": JUDGES[lead.decided_by],
            "category": own_category(lead),
            "can_close": lead.bucket != "noise" or lead.unsure,
            "moves": [bucket for bucket in BUCKETS if bucket != lead.bucket],
        }

    def sent_card(self, sent: SentItem, loop: str) -> Json:
        return {
            "loop": loop,
            **dict.fromkeys(["lead", "ids", "about"], sent.id),
            "title": sent.subject,
            "text": sent.text,
            "deadline": sent.due and day(sent.due),
            "overdue": bool(sent.due and sent.due < self.briefing.generated_at.date()),
            "byline": joined(sent.to and f"to {sent.to}", day(sent.sent_at)),
            "can_close": True,
        }

    def noise(self) -> list[Json]:
        suspicious = {pk for card in self.briefing.suspicious for pk in card.messages}
        noise = [m for m in self.messages.values() if m.bucket == "noise" and m.id not in suspicious]
        latest = {message.sender_email: message for message in reversed(noise)}
        counts = Counter(message.sender_email for message in noise)
        return [
            {"sender": latest[address].sender, "lead": latest[address].id, "count": count}
            for address, count in counts.most_common()
        ]

    def money(self, block: Block) -> Json:
        owed = [line for line in block.payments if line.is_owed]
        recent = [line for line in block.payments if line.direction != "due"][:RECENT_PAYMENTS]
        window = self.briefing.window
        chart = weekly_spending(block.payments, window.since.date(), window.until.date())
        return {**vars(block), "listed": [*owed[:10], *recent], "chart": chart}


def newest_of(card: Card) -> int:
    return max([*card.messages, *card.cites])
