"""Builds the briefing's first screen (requests, agenda, section counts), for the page and as text."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from apps.briefing.newsletters import is_newsletter
from apps.briefing.outline import (
    DELIVERY_STATUSES,
    Item,
    OutlineSection,
    card_item,
    day,
    parcels_in_transit,
    warnings,
)
from apps.briefing.types import Briefing, Card, ListedMessage
from apps.core.text import counted, one_line
from apps.schedule.meeting import moment_or_day

MOST_ON_AGENDA = 6
TITLE_LENGTH, TEXT_LENGTH = 60, 110


@dataclass(frozen=True)
class AgendaEntry:
    section: str
    day: date
    when: str
    title: str
    message: int
    link: str | None = None
    key: str = ""  # This names a meeting's entry in the schedule.


@dataclass(frozen=True)
class FoldedSection:
    key: str
    title: str
    total: int
    new: int

    @property
    def count(self) -> str:
        return f"{self.total}, {self.new} new" if self.new else str(self.total)


def is_mailing(message: ListedMessage) -> bool:
    return message.bucket != "action" and (message.is_promotion or message.category == "newsletter")


def news_line(briefing: Briefing) -> str:
    """Counts what came since the reader last caught up, or on a first visit all of the window."""
    since, has_read = briefing.window.since, bool(briefing.read_up_to)
    new = [
        m for m in briefing.messages if m.id > briefing.read_up_to and (has_read or m.received_at >= since)
    ]
    first_day = day(since, briefing.today)
    if not new:
        return "Nothing new since you last caught up." if has_read else f"No mail since {first_day}."
    billed = {
        pk for block in briefing.money for line in block.payments if line.is_owed for pk in line.messages
    }
    asking = [message for message in new if message.is_open("action")]
    bills = len({message.item for message in asking if message.id in billed})
    needs = len({message.item for message in asking}) - bills
    parts = [
        needs and f"{needs} {'needs' if needs == 1 else 'need'} you",
        bills and counted(bills, "bill"),
        (mailings := sum(map(is_mailing, new))) and counted(mailings, "mailing"),
        (others := len(new) - len(asking) - mailings) and f"{others} other",
    ]
    heading = f"{len(new)} new" if has_read else f"{counted(len(new), 'message')} since {first_day}"
    return f"{heading}: {', '.join(part for part in parts if part)}."


def beyond_today(briefing: Briefing) -> str:
    """Says how many pressing things the first screen has no room for."""
    shown = sum(briefing.is_pressing(card) for card in briefing.action if card.today)
    more = briefing.pressing - shown
    return f"{more} more {'is' if more == 1 else 'are'} new or due by tomorrow." if more > 0 else ""


def agenda(briefing: Briefing) -> list[AgendaEntry]:
    """Returns today's and tomorrow's meetings, bills and deliveries."""
    today, entries = briefing.today, []
    for entry in briefing.schedule:
        start = moment_or_day(entry.start)
        on, at = (start.date(), f" {start:%H:%M}") if isinstance(start, datetime) else (start, "")
        when = at if on >= today else ""
        entries.append(
            AgendaEntry(
                "schedule", max(on, today), when, entry.title, entry.messages[-1], entry.link, entry.key
            )
        )
    for bill in (each for each in briefing.deadlines if each.amount):
        title = f"{bill.amount} {bill.currency} due to {bill.title}"
        entries.append(AgendaEntry("money", bill.date, "", title, bill.messages[-1]))
    for parcel in parcels_in_transit(briefing):
        if parcel.expected and parcel.expected >= today:
            title = f"{parcel.title}, {DELIVERY_STATUSES[parcel.status]}"
            entries.append(AgendaEntry("schedule", parcel.expected, "", title, parcel.messages[-1]))
    names = {today: "Today", today + timedelta(days=1): "Tomorrow"}
    soon = (each for each in entries if each.day in names and each.section in briefing.titles)
    return [
        AgendaEntry(
            **vars(each) | {"when": names[each.day] + each.when, "title": one_line(each.title, TITLE_LENGTH)}
        )
        for each in sorted(soon, key=lambda each: each.day)
    ]


def folds(briefing: Briefing) -> dict[str, FoldedSection]:
    """Returns the collapsed sections that hold anything, by key and in the reader's order."""
    found = {}
    for key, title in briefing.titles.items():
        rows = newest_ids(briefing, key)
        total, new = len(rows), sum(map(briefing.is_new, rows))
        if key == "action":
            shown = [card for card in briefing.action if card.today]
            asking = {m.item for m in briefing.messages if m.is_open("action") and briefing.is_new(m.id)}
            title, total = "More that need you", briefing.current_count - len(shown)
            new = min(max(len(asking) - sum(map(briefing.is_new_request, shown)), 0), total)
        found[key] = FoldedSection(key, title, total, new)
        if key == "action":
            found["older"] = FoldedSection("older", "Older requests", briefing.older_count, 0)
    return {key: fold for key, fold in found.items() if fold.total}


def newest_ids(briefing: Briefing, key: str) -> list[int]:
    """Returns for each thing in a section the id of its newest message."""
    match key:
        case "action":
            return []
        case "waiting" | "promised":
            return [sent.id for sent in getattr(briefing, key)]
        case "schedule":
            lists = [each.messages for each in briefing.schedule] + [
                each.messages for each in briefing.deadlines
            ]
            return [
                max(ids, default=0)
                for ids in [*lists, *(each.messages for each in parcels_in_transit(briefing))]
            ]
        case "money":
            return [
                max(x.messages, default=0) for block in briefing.money for x in block.payments + block.unclear
            ]
        case "radar":
            return [m.id for m in briefing.messages if is_newsletter(m) and not m.closed]
        case "second_look":
            return [message.id for message in briefing.messages if message.unsure]
        case "noise":
            return [message.id for message in briefing.messages if is_plain_noise(message)]
    cards: list[Card] = getattr(briefing, key)
    return [max([*card.messages, *card.cites]) for card in cards]


def is_plain_noise(message: ListedMessage) -> bool:
    return message.bucket == "noise" and not (message.suspicious or is_newsletter(message))


def promotions_line(briefing: Briefing) -> str:
    count = sum(message.is_promotion and is_plain_noise(message) for message in briefing.messages)
    return f"{count} {'promotion or appeal' if count == 1 else 'promotions and appeals'}" if count else ""


def morning_outline(briefing: Briefing) -> list[OutlineSection]:
    messages, entries = {message.id: message for message in briefing.messages}, agenda(briefing)
    cards = [card for card in briefing.action if card.today and "action" in briefing.titles]
    needs = [
        Item(one_line(item.title, TITLE_LENGTH), item.about, one_line(item.text, TEXT_LENGTH))
        for item in (card_item(card, messages, briefing.today, is_brief=True) for card in cards)
    ]
    today = [Item(f"{entry.when}: {entry.title}") for entry in entries[:MOST_ON_AGENDA]]
    today += [Item(f"and {len(entries) - MOST_ON_AGENDA} more")] if entries[MOST_ON_AGENDA:] else []
    rest = " · ".join(f"{fold.title}: {fold.count}" for fold in folds(briefing).values())
    parts = [
        OutlineSection(
            "action",
            briefing.titles.get("action", ""),
            needs + [Item(more) for more in [beyond_today(briefing)] if more],
        ),
        OutlineSection("today", "Today and tomorrow", today),
        OutlineSection("rest", "The rest", [Item(rest)] if rest else []),
    ]
    return [part for part in parts if part.items]


def morning_text(briefing: Briefing) -> str:
    lines = [*warnings(briefing), briefing.headline, news_line(briefing)]
    for part in morning_outline(briefing):
        lines += ["", part.title]
        for item in part.items:
            about = f" ({item.about})" if item.about else ""
            lines.append(f"- {item.title}{about}: {item.text}" if item.text else f"- {item.title}{about}")
    return "\n".join(lines)
