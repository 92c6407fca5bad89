"""Shapes a digest for the briefing's template."""

from collections import Counter
from itertools import takewhile

from apps.briefing.outline import JUDGES, day, own_category, tally, warnings
from apps.briefing.sections import shown_in
from apps.dashboard.charts import weekly_spending
from apps.dashboard.models import Visits
from apps.runs.models import Json
from apps.triage.facts import BUCKETS

# With these, a day of 80 messages is a couple of screens. The rest is one click away.
UNFOLDED = {"action": 12, "waiting": 5, "promised": 5, "fyi": 6, "noise": 5}
USUALLY_UNFOLDED = 4
MOST_OVERDUE = 40
READ_ONCE = ("people", "stories", "radar", "fyi")
NARROW = ("promised", "waiting", "schedule", "money")
RECENT_PAYMENTS = 3


class Page:
    def __init__(self, digest: Json, visits: Visits | None = None) -> None:
        """Without visits it is a past briefing, as it was."""
        self.digest, self.visits = digest, visits
        self.messages = {message["id"]: message for message in digest["messages"]}
        self.today = digest["generated_at"][:10]
        self.read_up_to = max(visits.caught_up, visits.seen_before_today) if visits else 0

    def context(self) -> Json:
        sections = [self.section(key, title) for key, title in shown_in(self.digest).items()]
        # The first run of narrow sections stands beside the others, so the markup keeps the reader's order.
        first = list(takewhile(lambda section: section["key"] not in NARROW, sections))
        aside = list(takewhile(lambda section: section["key"] in NARROW, sections[len(first) :]))
        return {
            "digest": self.digest,
            "is_live": bool(self.visits),
            "tally": tally(self.digest),
            "warnings": warnings(self.digest),
            "columns": {"first": first, "aside": aside, "rest": sections[len(first) + len(aside) :]},
            "newest": max(self.messages, default=0),
            "can_catch_up": any(s["shown"] for s in sections if s["key"] in READ_ONCE),
            "snoozed": [m for m in self.messages.values() if m["closed"] == "snoozed"],
        }

    def section(self, key: str, title: str) -> Json:
        section = {"key": key, "title": title}
        if key == "money":
            return {**section, "shown": [self.money(block) for block in self.digest["money"]]}
        if key == "schedule":
            return {
                **section,
                "shown": self.digest["schedule"],
                "deadlines": self.digest.get("deadlines", []),
            }
        items = self.items(key)
        unread = [item for item in items if key not in READ_ONCE or item["newest"] > self.read_up_to]
        overdue = min(sum(bool(item.get("overdue")) for item in unread), MOST_OVERDUE)  # these come first
        count = max(UNFOLDED.get(key, USUALLY_UNFOLDED), overdue)
        shown = [item for number, item in enumerate(unread) if number < count or item.get("surfaced")]
        ids = set(map(id, shown))
        return {
            **section,
            "shown": shown,
            "folded": [i for i in items if id(i) not in ids],
            "unread": len(unread) - len(shown),
            "total": len(items),
        }

    def items(self, key: str) -> list[Json]:
        if key in ("waiting", "promised"):
            return [self.sent_card(sent, key) for sent in self.digest.get(key, [])]
        if key == "noise":
            return self.noise()
        if key == "second_look":
            return [self.message_card(message) for message in self.messages.values() if message["unsure"]]
        return [self.card(card) for card in self.digest[key]]

    def message_card(self, message: Json) -> Json:
        return self.card(
            {
                "title": message["subject"],
                "text": message["summary"],
                "messages": [message["id"]],
                "cites": [],
            }
        )

    def card(self, card: Json) -> Json:
        about = [*card["messages"], *card["cites"]]
        lead = self.messages[about[0]]
        byline = [lead["sender"], day(lead["received_at"]), f"{len(about)} messages" * bool(about[1:])]
        return {
            **card,
            "loop": "received",
            "lead": lead["id"],
            "ids": ",".join(map(str, card["messages"])),
            "about": ",".join(map(str, about[:20])),
            "newest": max(about),
            "is_new": bool(self.visits and max(about) > self.visits.seen_last_visit),
            "deadline": card.get("deadline") and day(card["deadline"]),
            "byline": " · ".join(filter(None, byline)),
            "judge": JUDGES[lead["decided_by"]],
            "category": own_category(lead),
            "can_close": lead["bucket"] != "noise" or lead["unsure"],
            "moves": [bucket for bucket in BUCKETS if bucket != lead["bucket"]],
        }

    def sent_card(self, sent: Json, loop: str) -> Json:
        return {
            "loop": loop,
            **dict.fromkeys(["lead", "ids", "about"], sent.get("id")),
            "title": sent["subject"],
            "text": sent.get("text", ""),
            "deadline": sent.get("due") and day(sent["due"]),
            "overdue": (sent.get("due") or self.today) < self.today,
            "byline": " · ".join(filter(None, [sent["to"] and f"to {sent['to']}", day(sent["sent_at"])])),
            "can_close": True,
        }

    def noise(self) -> list[Json]:
        suspicious = {pk for card in self.digest["suspicious"] for pk in card["messages"]}
        noise = [m for m in self.messages.values() if m["bucket"] == "noise" and m["id"] not in suspicious]
        latest = {message["sender_email"]: message for message in reversed(noise)}
        counts = Counter(message["sender_email"] for message in noise)
        return [
            {"sender": latest[address]["sender"], "lead": latest[address]["id"], "count": count}
            for address, count in counts.most_common()
        ]

    def money(self, block: Json) -> Json:
        payments = block["payments"]
        owed = [p for p in payments if p["direction"] == "due" and not p.get("presumed_paid")]
        recent = [p for p in payments if p["direction"] != "due"][:RECENT_PAYMENTS]
        return {
            **block,
            "listed": [*owed[:10], *recent],
            "chart": weekly_spending(payments, self.digest["window"]),
        }
