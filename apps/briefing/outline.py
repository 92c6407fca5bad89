"""Turns a briefing into titled sections of plain text, and defines the shared date formats.

The terminal, Markdown and dashboard.html are rendered from these sections.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from apps.briefing.types import Briefing, Card, Deadline, Issue, ListedMessage
from apps.core.text import counted
from apps.followups.queries import SentItem
from apps.money.queries import RunningSubscription
from apps.money.sums import CurrencyTotals
from apps.schedule.meeting import moment_or_day
from apps.schedule.queries import ListedDelivery, ScheduleEntry
from apps.triage.choices import CATEGORIES

JUDGES = {"builtin": "built-in", "model": "model", "rule": "your rule", "correction": "you"}
QUIET_PARCEL = timedelta(days=7)
HALF_A_YEAR = timedelta(days=183)
DELIVERY_STATUSES = {
    "shipped": "on its way",
    "out_for_delivery": "out for delivery",
    "ready_for_pickup": "ready for pickup",
    "delivered": "delivered",
    "problem": "there is a problem",
}


@dataclass(frozen=True)
class Item:
    title: str
    about: str = ""
    text: str = ""


@dataclass(frozen=True)
class OutlineSection:
    key: str
    title: str
    items: list[Item]


def when(value: date | str) -> str:
    moment = moment_or_day(value) if isinstance(value, str) else value
    return f"{day(moment)}, {moment:%H:%M}" if isinstance(moment, datetime) else day(moment)


def day(value: date | str, today: date | None = None) -> str:
    """Formats a day, with its year if a reader would otherwise take it for one nearer to `today`."""
    moment = moment_or_day(value) if isinstance(value, str) else value
    on = moment.date() if isinstance(moment, datetime) else moment
    needs_year = today and on.year != today.year and abs(on - today) > HALF_A_YEAR
    return f"{on:%a} {on.day} {on:%b}" + (f" {on.year}" if needs_year else "")


def joined(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)


def warnings(briefing: Briefing) -> list[str]:
    unread = (source for source in briefing.sources if source.status != "done")
    verbs = {"partial": "was read in part", "skipped": "was skipped", "failed": "failed"}
    return [f"{source.name} {verbs[source.status]}. {source.reason}" for source in unread]


def tally(briefing: Briefing) -> str:
    recent = [message for message in briefing.messages if message.received_at >= briefing.window.since]
    counts = Counter(message.bucket for message in recent)
    closed = sum(bool(message.closed) for message in recent if message.bucket == "action")
    return (
        f"{counted(len(recent), 'message')} since {day(briefing.window.since, briefing.today)}: "
        f"{counts['action']} action{f' ({closed} closed)' if closed else ''}, "
        f"{counts['fyi']} FYI, {counts['noise']} noise."
    )


def outline(briefing: Briefing) -> list[OutlineSection]:
    messages = {message.id: message for message in briefing.messages}
    parts = []
    for key, title in briefing.titles.items():
        if key == "money":
            parts += [
                OutlineSection(key, f"{title} in {block.currency}", money_items(block, briefing.today))
                for block in briefing.money
            ]
            parts.append(
                OutlineSection(
                    key,
                    "Subscriptions",
                    [subscription_item(plan, briefing.today) for plan in briefing.subscriptions],
                )
            )
        else:
            parts.append(OutlineSection(key, title, items_of(key, briefing, messages)))
        if key == "radar":
            heading = f"{title}, by issue" if parts[-1].items else title
            parts.append(OutlineSection("newsletters", heading, list(map(issue_item, briefing.newsletters))))
        if key == "action":
            older = [card_item(card, messages, briefing.today) for card in briefing.older_actions]
            closed = [Item(item.subject, item.closed_because) for item in briefing.closed]
            parts += [
                OutlineSection("older", "Older requests", older),
                OutlineSection("closed", "Closed by themselves", closed),
            ]
    return [part for part in parts if part.items]


def items_of(key: str, briefing: Briefing, messages: dict[int, ListedMessage]) -> list[Item]:
    match key:
        case "waiting" | "promised":
            return [sent_item(sent, briefing.today) for sent in getattr(briefing, key)]
        case "schedule":
            return [
                *map(schedule_item, briefing.schedule),
                *map(deadline_item, briefing.deadlines),
                *(Item(each.title, delivery_news(each)) for each in parcels_in_transit(briefing)),
            ]
        case "second_look":
            return [
                Item(m.subject, byline(m, briefing.today), m.summary) for m in briefing.messages if m.unsure
            ]
        case "noise":
            return noise_items(briefing)
    cards = briefing.current_actions if key == "action" else getattr(briefing, key)
    return [card_item(card, messages, briefing.today) for card in cards]


def parcels_in_transit(briefing: Briefing) -> list[ListedDelivery]:
    """Returns the parcels that are still on their way.

    Not every carrier says that it has delivered, so a parcel leaves the list once it is quiet.
    """
    last_news = {message.id: message.received_at.date() for message in briefing.messages}
    return [
        each
        for each in briefing.deliveries
        if each.status != "delivered"
        and briefing.today - (each.expected or last_news[each.messages[-1]]) <= QUIET_PARCEL
    ]


def delivery_news(delivery: ListedDelivery) -> str:
    expected = delivery.expected and f"expected {day(delivery.expected)}"
    return joined(DELIVERY_STATUSES[delivery.status], expected, delivery.carrier)


def own_category(message: ListedMessage) -> str:
    """Returns the message's category if a skill of the reader's added it, or else an empty string."""
    return "" if message.category in CATEGORIES else message.category


def byline(message: ListedMessage, today: date) -> str:
    judge = JUDGES[message.decided_by]
    return joined(
        message.sender, day(message.received_at, today), judge, message.left_out and "not read whole"
    )


def card_item(card: Card, messages: dict[int, ListedMessage], today: date, *, is_brief: bool = False) -> Item:
    about = [messages[pk] for pk in [*card.messages, *card.cites]]
    due = card.deadline and f"{'overdue since' if card.overdue else 'due'} {day(card.deadline, today)}"
    if is_brief:
        return Item(card.title, joined(about[0].sender, due, not card.overdue and card.why), card.text)
    count = about[1:] and counted(len(about), "message")
    text = " ".join([card.text, *(each.link for each in card.links)])
    return Item(card.title, joined(due, own_category(about[0]), byline(about[0], today), count), text)


def issue_item(issue: Issue) -> Item:
    titles = (item.title for item in issue.items if item.title != issue.title)
    return Item(issue.title, issue.sender, " · ".join(titles))


def sent_item(sent: SentItem, today: date) -> Item:
    about = joined(
        sent.due and f"by {day(sent.due, today)}", sent.to and f"to {sent.to}", day(sent.sent_at, today)
    )
    return Item(sent.subject, about, sent.text)


def deadline_item(deadline: Deadline) -> Item:
    about = f"{deadline.amount} {deadline.currency} due" if deadline.amount else "deadline"
    return Item(f"{day(deadline.date)}: {deadline.title}", about)


def schedule_item(entry: ScheduleEntry) -> Item:
    about = joined(
        entry.location, entry.link, entry.rsvp and "asks for a reply", entry.overlaps and "overlaps another"
    )
    return Item(f"{when(entry.start)}: {entry.title}", about)


def money_items(block: CurrencyTotals, today: date) -> list[Item]:
    totals = f"Spent {block.spent}, owed {block.outstanding}, received {block.received}"
    items = [
        Item(f"{totals}, presumed paid by autopay {block.presumed_paid}" if block.presumed_paid else totals)
    ]
    for line in [*block.payments, *block.unclear]:
        about = joined(line.direction or "direction unclear, not counted", day(line.date, today))
        if line.direction == "due" and line.due_date:
            about = f"{'presumed paid' if line.presumed_paid else 'due'} {day(line.due_date, today)}"
        items.append(Item(f"{line.amount} {line.merchant}", about))
    return items


def subscription_item(plan: RunningSubscription, today: date) -> Item:
    renewal = plan.next_renewal and f"renews {day(plan.next_renewal, today)}"
    about = joined(renewal, plan.previous_amount and f"was {plan.previous_amount}")
    return Item(f"{plan.amount} {plan.currency} {plan.merchant}", about)


def noise_items(briefing: Briefing) -> list[Item]:
    senders = Counter(message.sender for message in briefing.messages if message.bucket == "noise")
    names = ", ".join(f"{name} ({count})" if count > 1 else name for name, count in senders.most_common())
    return [Item(counted(senders.total(), "message"), text=names)] if senders else []
