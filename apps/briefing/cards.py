"""Builds the briefing's cards: suspicious mail, open requests, LLM-written stories, then the other mail.

A message is owned by the first card that fits it, and by no other.
"""

from collections.abc import Callable, Iterable
from datetime import date

from apps.briefing.facts import BriefingFacts
from apps.briefing.models import Narration
from apps.briefing.newsletters import is_newsletter
from apps.briefing.types import Card, ListedMessage
from apps.core.text import one_line
from apps.followups.models import OpenItem
from apps.followups.queries import SOON
from apps.newsletters.queries import headlines_of
from apps.text.topics import topic_words

RADAR_EXTRACTS = 8
MOST_TODAY = 7
URGENT_FROM = 80  # This is an importance.
MOST_LINKS = 3

Test = Callable[[ListedMessage], bool]
Key = Callable[[ListedMessage], object]


def is_personal(message: ListedMessage) -> bool:
    return message.category == "personal" and message.is_open("fyi")


def is_news(message: ListedMessage) -> bool:
    return message.is_open("fyi") and not is_personal(message) and not is_newsletter(message)


def is_open_fyi(message: ListedMessage) -> bool:
    return message.is_open("fyi")


class MessagesWithoutCard:
    """Holds the messages that are on no card yet."""

    def __init__(self, facts: BriefingFacts) -> None:
        self.listed = {message.id: message for message in facts.messages}
        self.free = dict(self.listed)

    def take(self, fits: Test, key: Key) -> dict[object, list[ListedMessage]]:
        groups = grouped(filter(fits, self.free.values()), key)
        for message in (message for group in groups.values() for message in group):
            del self.free[message.id]
        return groups

    def narrated(self, passages: Iterable[Narration], fits: Test) -> list[Card]:
        """Returns the cards that the model wrote, and takes their messages.

        A card is dropped if a message that it cites has left the briefing, or was muted since.
        """
        cards = []
        for passage in passages:
            if all(pk in self.listed and not self.listed[pk].muted for pk in passage.cites):
                free = (self.free[pk] for pk in passage.cites if pk in self.free)
                owned = [message.id for message in free if fits(message) and not message.surfaced]
                cites = [pk for pk in passage.cites if pk not in owned]
                cards.append(
                    Card(
                        title=passage.title, text=passage.text, messages=owned, cites=cites, is_narrated=True
                    )
                )
                for pk in owned:
                    del self.free[pk]
        return cards


def make_cards(
    facts: BriefingFacts, narration: list[Narration], has_interests: bool
) -> dict[str, list[Card]]:
    unplaced, today = MessagesWithoutCard(facts), facts.window.today
    parcels = {pk: number for number, each in enumerate(facts.deliveries) for pk in each.messages}

    def matter(message: ListedMessage) -> object:
        return parcels.get(message.id, message.thread)

    def extracts(fits: Test, key: Key = matter) -> list[Card]:
        groups = unplaced.take(fits, key).values()
        return by_importance([extract(group, titled_by_sender=key is sender) for group in groups], today)

    def foldable(fits: Test) -> Test:
        return lambda message: fits(message) and not message.surfaced

    def narrated(section: str, fits: Test) -> list[Card]:
        return unplaced.narrated((each for each in narration if each.section == section and each.text), fits)

    cards = {
        "suspicious": extracts(lambda message: message.suspicious and not message.closed),
        "action": action_cards(facts, unplaced),
    }
    # What a model did not retell keeps the cards that it would have without one.
    stories, people = narrated("stories", is_open_fyi), narrated("people", is_open_fyi)
    news = grouped(filter(foldable(is_news), unplaced.free.values()), lambda message: message.thread)
    long_threads = {thread for thread, group in news.items() if len(group) > 1}
    cards["stories"] = stories + extracts(foldable(lambda m: is_news(m) and m.thread in long_threads))
    cards["people"] = people + extracts(foldable(is_personal), sender)
    issues = (m for m in unplaced.free.values() if is_newsletter(m) and (m.topics or not has_interests))
    latest = [group[0].id for group in grouped(issues, sender).values()][:RADAR_EXTRACTS]
    radar = with_links(narrated("radar", is_newsletter))
    cards["radar"] = radar or extracts(foldable(lambda message: message.id in latest))
    return cards | {"fyi": extracts(is_open_fyi)}


def action_cards(facts: BriefingFacts, unplaced: MessagesWithoutCard) -> list[Card]:
    """Returns a card for each loaded open item, in ranked order.

    News of an open item stays off the other cards, also where a page has not loaded that item.
    """
    open_items = {m.item for m in facts.messages if m.is_open("action")} | {
        item.pk for item in (*facts.actions.current, *facts.actions.older)
    }
    groups = unplaced.take(lambda m: bool(m.item) and m.item in open_items and not m.closed, lambda m: m.item)
    cards = [
        action_card(item, groups[item.pk], facts.window.today, older=older)
        for items, older in ((facts.actions.current, False), (facts.actions.older, True))
        for item in items
        if any(message.bucket == "action" for message in groups.get(item.pk, []))
    ]
    for card in cards[:MOST_TODAY]:
        card.today = not card.older
    return cards


def with_links(cards: list[Card]) -> list[Card]:
    """Gives each of a model's cards the links of the headlines that it retells.

    Code picks the links, so that none can be made up.
    """
    headlines = headlines_of(pk for card in cards for pk in (*card.messages, *card.cites))
    for card in cards:
        told = set(topic_words(f"{card.title} {card.text}"))
        own = [each for pk in (*card.messages, *card.cites) for each in headlines.get(pk, []) if each.link]
        shared = {each: len(told.intersection(topic_words(each.title))) for each in own}
        best = sorted(shared, key=lambda each: -shared[each])[:MOST_LINKS]
        card.links = [each for each in best if shared[each] >= min(2, shared[best[0]]) > 0]
    return cards


def why_it_ranks(item: OpenItem, lead: ListedMessage, today: date) -> str:
    """Returns the label that explains an action card's rank, such as "Overdue".

    It is the first sort key of `followups.queries.ranked` that holds for the item.
    """
    reasons = {
        "Overdue": item.due and item.due < today,
        "Marked important": item.surfaced,
        "Due soon": item.due and item.due <= today + SOON,
        "You flagged it": item.flagged,
        "Urgent": item.importance >= URGENT_FROM,
    }
    return next((reason for reason, holds in reasons.items() if holds), one_line(lead.reason, 50).rstrip("."))


def action_card(item: OpenItem, group: list[ListedMessage], today: date, *, older: bool) -> Card:
    lead = max(group, key=lambda message: (message.id == item.lead_id, message.bucket == "action"))
    return Card(
        title=lead.subject or "(no subject)",
        text=f"{item.note} {lead.summary}".strip(),
        messages=[lead.id, *(message.id for message in group if message is not lead)],
        importance=item.importance,
        deadline=item.due,
        overdue=bool(item.due and item.due < today),
        surfaced=item.surfaced or any(message.surfaced for message in group),
        flagged=item.flagged,
        older=older,
        why=why_it_ranks(item, lead, today),
    )


def sender(message: ListedMessage) -> str:
    return message.sender_email


def grouped(messages: Iterable[ListedMessage], key: Key) -> dict[object, list[ListedMessage]]:
    groups: dict[object, list[ListedMessage]] = {}
    for message in messages:
        groups.setdefault(key(message), []).append(message)
    return groups


def extract(group: list[ListedMessage], *, titled_by_sender: bool) -> Card:
    """Returns a card in the words of the group's newest message."""
    lead = group[0]
    return Card(
        title=lead.sender if titled_by_sender else lead.subject or "(no subject)",
        # What a suspicious message says is bait, so its card says why it is here instead.
        text=lead.reason if lead.suspicious else lead.summary,
        messages=[message.id for message in group],
        importance=max(message.importance for message in group),
        deadline=min((message.deadline for message in group if message.deadline), default=None),
        surfaced=any(message.surfaced for message in group),
        flagged=any("flagged" in message.flags for message in group),
    )


def by_importance(cards: list[Card], today: date) -> list[Card]:
    return sorted(
        cards,
        key=lambda card: (
            not card.surfaced,
            not today <= (card.deadline or date.max) <= today + SOON,
            not card.flagged,
            -card.importance,
            card.deadline or date.max,
        ),
    )
