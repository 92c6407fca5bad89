"""Deals messages onto cards. A message is owned by the first card that fits it, and by no other."""

from collections.abc import Callable, Iterable
from datetime import date, timedelta

from apps.briefing.facts import Entry, Facts
from apps.runs.models import Json

RADAR_EXTRACTS = 8
SOON = timedelta(days=2)


def is_personal(entry: Entry) -> bool:
    return entry.verdict.category == "personal" and entry.is_open("fyi")


def is_newsletter(entry: Entry) -> bool:
    verdict = entry.verdict
    unwanted = verdict.suspicious or (verdict.decided_by == "rule" and verdict.bucket == "noise")
    return verdict.category == "newsletter" and verdict.bucket != "action" and not unwanted


def is_news(entry: Entry) -> bool:
    return entry.is_open("fyi") and not is_personal(entry) and not is_newsletter(entry)


class Dealer:
    def __init__(self, facts: Facts) -> None:
        self.entries = {entry.id: entry for entry in facts.entries}
        self.free = dict(self.entries)

    def take(self, fits: Callable[[Entry], bool], key: Callable[[Entry], object]) -> list[list[Entry]]:
        groups = grouped(filter(fits, self.free.values()), key)
        for entry in (entry for group in groups for entry in group):
            del self.free[entry.id]
        return groups

    def narrated(self, written: list[Json], fits: Callable[[Entry], bool]) -> list[Json]:
        """The model's cards. One is dropped if a message that it cites has left, or was muted since."""
        cards = []
        for card in written:
            cited = [self.entries.get(pk) for pk in card["cites"]]
            if all(entry and not entry.verdict.muted for entry in cited):
                owned = [
                    e.id for e in cited if e and e.id in self.free and fits(e) and not e.verdict.surfaced
                ]
                cards.append(
                    {**card, "messages": owned, "cites": [pk for pk in card["cites"] if pk not in owned]}
                )
                for pk in owned:
                    del self.free[pk]
        return cards


def deal(facts: Facts, narration: Json | None, has_interests: bool) -> dict[str, list[Json]]:
    dealer = Dealer(facts)

    def extracts(fits: Callable[[Entry], bool], key: Callable[[Entry], object] = thread) -> list[Json]:
        groups = dealer.take(fits, key)
        return by_importance(
            [extract(group, facts.window.today, titled_by_sender=key is sender) for group in groups],
            facts.window.today,
        )

    def foldable(fits: Callable[[Entry], bool]) -> Callable[[Entry], bool]:
        return lambda entry: fits(entry) and not entry.verdict.surfaced

    suspicious = extracts(lambda entry: entry.verdict.suspicious)
    open_threads = {thread(entry) for entry in facts.entries if entry.is_open("action")}
    action = extracts(lambda e: thread(e) in open_threads and (e.is_open("action") or e.is_open("fyi")))
    if narration:
        stories = dealer.narrated(narration["stories"], lambda entry: entry.is_open("fyi"))
        people = dealer.narrated(narration["people"], lambda entry: entry.is_open("fyi"))
        people += extracts(foldable(is_personal), sender)
        radar = dealer.narrated(narration["radar"], is_newsletter)
    else:
        news = grouped(filter(foldable(is_news), dealer.free.values()), thread)
        long_threads = {thread(group[0]) for group in news if len(group) > 1}
        stories = extracts(foldable(lambda entry: is_news(entry) and thread(entry) in long_threads))
        people = extracts(foldable(is_personal), sender)
        issues = (
            e for e in dealer.free.values() if is_newsletter(e) and (e.verdict.topics or not has_interests)
        )
        latest = {group[0].id for group in grouped(issues, sender)[:RADAR_EXTRACTS]}
        radar = extracts(foldable(lambda entry: entry.id in latest))
    fyi = extracts(lambda entry: entry.is_open("fyi"))
    return {
        "suspicious": suspicious,
        "action": action,
        "stories": stories,
        "people": people,
        "radar": radar,
        "fyi": fyi,
    }


def thread(entry: Entry) -> str:
    return entry.message.thread


def sender(entry: Entry) -> str:
    return entry.message.sender_email


def grouped(entries: Iterable[Entry], key: Callable[[Entry], object]) -> list[list[Entry]]:
    groups: dict[object, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(key(entry), []).append(entry)
    return list(groups.values())


def extract(group: list[Entry], today: date, *, titled_by_sender: bool) -> Json:
    """A card in the words of the group's newest action, or else of its newest message."""
    lead = next((entry for entry in group if entry.is_open("action")), group[0])
    deadline = min((entry.verdict.deadline for entry in group if entry.verdict.deadline), default=None)
    return {
        "title": lead.message.sender if titled_by_sender else lead.message.subject or "(no subject)",
        # What a suspicious message says is bait, so its card says why it is here instead.
        "text": lead.verdict.reason if lead.verdict.suspicious else lead.verdict.summary,
        "messages": [lead.id, *(entry.id for entry in group if entry is not lead)],
        "cites": [],
        "importance": max(entry.verdict.importance for entry in group),
        "deadline": deadline and deadline.isoformat(),
        "overdue": bool(deadline and deadline < today and lead.is_open("action")),
        "surfaced": any(entry.verdict.surfaced for entry in group),
        "flagged": any("flagged" in entry.where.flags for entry in group),
    }


def by_importance(cards: list[Json], today: date) -> list[Json]:
    never, soon = date.max.isoformat(), (today + SOON).isoformat()
    return sorted(
        cards,
        key=lambda card: (
            not card["overdue"],
            not card["surfaced"],
            not today.isoformat() <= (card["deadline"] or never) <= soon,
            not card["flagged"],
            -card["importance"],
            card["deadline"] or never,
        ),
    )
