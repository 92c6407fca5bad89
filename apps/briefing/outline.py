"""A digest as titled sections of plain text, for the terminal, the Markdown file and dashboard.html."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from apps.briefing.sections import shown_in
from apps.core.text import counted
from apps.runs.models import Json
from apps.schedule.meeting import moment_or_day
from apps.triage.facts import CATEGORIES

JUDGES = {"builtin": "built-in", "model": "model", "rule": "your rule", "correction": "you"}


@dataclass(frozen=True)
class Item:
    title: str
    about: str = ""
    text: str = ""


@dataclass(frozen=True)
class Part:
    key: str
    title: str
    items: list[Item]


def when(iso: str) -> str:
    moment = moment_or_day(iso)
    return f"{day(iso)}, {moment:%H:%M}" if isinstance(moment, datetime) else day(iso)


def day(iso: str) -> str:
    moment = moment_or_day(iso)
    return f"{moment:%a} {moment.day} {moment:%b}"


def warnings(digest: Json) -> list[str]:
    unread = (source for source in digest["sources"] if source["status"] != "done")
    verbs = {"partial": "was read in part", "skipped": "was skipped", "failed": "failed"}
    return [f"{source['name']} {verbs[source['status']]}. {source['reason']}" for source in unread]


def tally(digest: Json) -> str:
    counts = digest["counts"]
    closed = sum(bool(m["closed"]) for m in digest["messages"] if m["bucket"] == "action")
    return (
        f"{counted(counts['total'], 'message')} since {day(digest['window']['since'])}: "
        f"{counts['action']} action{f' ({closed} closed)' if closed else ''}, "
        f"{counts['fyi']} FYI, {counts['noise']} noise."
    )


def outline(digest: Json) -> list[Part]:
    messages = {message["id"]: message for message in digest["messages"]}
    parts = []
    for key, title in shown_in(digest).items():
        if key == "money":
            parts += [Part(key, f"{title} in {b['currency']}", money_items(b)) for b in digest["money"]]
            if subscriptions := digest.get("subscriptions"):
                parts.append(Part(key, "Subscriptions", list(map(subscription_item, subscriptions))))
        elif items := items_of(key, digest, messages):
            parts.append(Part(key, title, items))
    return parts


def items_of(key: str, digest: Json, messages: dict[int, Json]) -> list[Item]:
    match key:
        case "waiting" | "promised":
            return [sent_item(sent) for sent in digest.get(key, [])]
        case "schedule":
            return [*map(schedule_item, digest["schedule"]), *map(deadline_item, digest.get("deadlines", []))]
        case "second_look":
            return [Item(m["subject"], byline(m), m["summary"]) for m in digest["messages"] if m["unsure"]]
        case "noise":
            return noise_items(digest)
    return [card_item(card, messages) for card in digest[key]]


def own_category(message: Json) -> str:
    """Its category, if a skill of the reader's added that."""
    return "" if message["category"] in CATEGORIES else str(message["category"])


def byline(message: Json) -> str:
    parts = [message["sender"], day(message["received_at"]), JUDGES[message["decided_by"]]]
    return " · ".join([*parts, "not read whole"] if message.get("left_out") else parts)


def card_item(card: Json, messages: dict[int, Json]) -> Item:
    about = [messages[pk] for pk in [*card["messages"], *card["cites"]]]
    parts = (
        [f"{'overdue since' if card.get('overdue') else 'due'} {day(card['deadline'])}"]
        if card.get("deadline")
        else []
    )
    parts += [own_category(about[0]), byline(about[0]), counted(len(about), "message") if about[1:] else ""]
    return Item(card["title"], " · ".join(filter(None, parts)), card["text"])


def sent_item(sent: Json) -> Item:
    about = [
        sent.get("due") and f"by {day(sent['due'])}",
        sent["to"] and f"to {sent['to']}",
        day(sent["sent_at"]),
    ]
    return Item(sent["subject"], " · ".join(filter(None, about)), sent.get("text", ""))


def deadline_item(item: Json) -> Item:
    about = f"{item['amount']} {item['currency']} due" if item["amount"] else "deadline"
    return Item(f"{day(item['date'])}: {item['title']}", about)


def schedule_item(entry: Json) -> Item:
    details = [entry["location"], entry["link"], entry["rsvp"] and "asks for a reply"]
    details.append(entry.get("overlaps") and "overlaps another")
    return Item(f"{when(entry['start'])}: {entry['title']}", " · ".join(filter(None, details)))


def money_items(block: Json) -> list[Item]:
    totals = f"Spent {block['spent']}, owed {block['outstanding']}, received {block['received']}"
    has_autopay = any(payment.get("presumed_paid") for payment in block["payments"])
    autopay = block.get("presumed_paid") if has_autopay else None  # An older digest has no such total.
    items = [Item(f"{totals}, presumed paid by autopay {autopay}" if autopay else totals)]
    for payment in [*block["payments"], *block["unclear"]]:
        about = f"{payment['direction'] or 'direction unclear, not counted'} · {day(payment['date'])}"
        if payment["direction"] == "due" and payment["due_date"]:
            about = f"{'presumed paid' if payment.get('presumed_paid') else 'due'} {day(payment['due_date'])}"
        items.append(Item(f"{payment['amount']} {payment['merchant']}", about))
    return items


def subscription_item(plan: Json) -> Item:
    about = [
        plan["next_renewal"] and f"renews {day(plan['next_renewal'])}",
        plan["previous_amount"] and f"was {plan['previous_amount']}",
    ]
    return Item(f"{plan['amount']} {plan['currency']} {plan['merchant']}", " · ".join(filter(None, about)))


def noise_items(digest: Json) -> list[Item]:
    senders = Counter(message["sender"] for message in digest["messages"] if message["bucket"] == "noise")
    names = ", ".join(f"{name} ({count})" if count > 1 else name for name, count in senders.most_common())
    return [Item(counted(senders.total(), "message"), text=names)] if senders else []
