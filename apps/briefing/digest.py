"""digest.json, version 1. The page, the terminal and the Markdown file are all drawn from it."""

from collections import Counter

from apps.briefing.cards import deal
from apps.briefing.facts import Entry, Facts
from apps.briefing.narration.parts import headline_part
from apps.briefing.outline import day
from apps.briefing.schedule import meeting_json
from apps.briefing.sections import as_arranged
from apps.core.clock import Window
from apps.core.models import Preferences
from apps.core.text import counted, one_line
from apps.money.payment import INTERNAL_FIELDS
from apps.money.sums import sum_payments
from apps.runs.models import Json
from apps.triage.agent.backlog import BATCH_SIZES
from apps.triage.corrections import suggested_rules
from apps.triage.facts import BUCKETS

VERSION = 1


def build_digest(facts: Facts, sources: list[Json], narration: Json | None, notices: list[str]) -> Json:
    window, preferences = facts.window, Preferences.load()
    cards = deal(facts, narration, has_interests=bool(preferences.interest_list))
    buckets = Counter(entry.verdict.bucket for entry in facts.entries)
    per_source = Counter(name for entry in facts.entries for name in entry.where.sources)
    return {
        "version": VERSION,
        "generated_at": window.iso(window.until),
        "run": None,
        "window": {"since": window.iso(window.since), "until": window.iso(window.until)},
        "headline": headline(facts, sources, narration, cards["action"]),
        "notices": [*sync_notices(facts, sources), *notices, *address_notices(preferences)],
        "sources": [
            {
                "name": s["name"],
                "status": s["status"],
                "reason": s["reason"],
                "messages": per_source[s["name"]],
            }
            for s in sources
        ],
        "counts": {**{bucket: buckets[bucket] for bucket in BUCKETS}, "total": len(facts.entries)},
        "messages": [message_json(entry, window) for entry in facts.entries],
        **cards,
        "waiting": facts.waiting,
        "promised": facts.promised,
        "money": sum_payments(facts.ledger.lines),
        "subscriptions": facts.ledger.subscriptions,
        "schedule": facts.schedule,
        "deadlines": deadlines(facts, cards["action"]),
        "suggested_rules": suggested_rules(),
        "sections": as_arranged(),
    }


def deadlines(facts: Facts, actions: list[Json]) -> list[Json]:
    """The days by which something must be done or paid, from today on."""
    bills: list[Json] = [
        {
            "title": line.payment.merchant,
            "date": line.payment.due_date.isoformat(),
            "amount": str(line.payment.amount),
            "currency": line.payment.currency,
            "messages": line.messages,
        }
        for line in facts.ledger.lines
        if line.payment.direction == "due" and line.payment.due_date
    ]
    billed = {pk for bill in bills for pk in bill["messages"]}
    tasks = [
        {
            "title": card["title"],
            "date": card["deadline"],
            "amount": None,
            "currency": None,
            "messages": card["messages"],
        }
        for card in actions
        if card["deadline"] and billed.isdisjoint(card["messages"])
    ]
    ahead = (item for item in [*bills, *tasks] if item["date"] >= facts.window.today.isoformat())
    return sorted(ahead, key=lambda item: item["date"])


def headline(facts: Facts, sources: list[Json], narration: Json | None, actions: list[Json]) -> str:
    """Code says whether anything needs the reader, so that no model can give a false all-clear."""
    needs = "1 thing needs you" if len(actions) == 1 else f"{len(actions)} things need you"
    if faults := source_faults(sources):
        return f"At least {needs}; {faults}." if actions else f"This briefing is incomplete: {faults}."
    is_current = (
        narration and narration["headline"] and narration["facts"] == headline_part(facts).fingerprint
    )
    written = narration["headline"]["text"] if narration and is_current else None
    if facts.unlisted_before:
        needs = f"At least {needs}"
    if actions:
        return (
            f"{needs}: {written}"
            if written
            else f"{needs}, starting with “{one_line(actions[0]['title'], 80)}”."
        )
    if second_look := sum(entry.is_unsure for entry in facts.entries):
        return f"Nothing clearly needs you, but take a second look at {counted(second_look, 'message')}."
    return written or "Nothing needs you right now."


def source_faults(sources: list[Json]) -> str:
    unread = [source for source in sources if source["status"] != "done"]
    failed = ", ".join(source["name"] for source in unread if "fault" not in source)
    others = [f"{source['name']} {source['fault']}" for source in unread if "fault" in source]
    return "; ".join([f"{failed} could not be read in full", *others] if failed else others)


def sync_notices(facts: Facts, sources: list[Json]) -> list[str]:
    notices = [f"{source['name']}: {text}" for source in sources for text in source.get("notices", [])]
    window, messages = facts.window, (entry.message for entry in facts.entries)
    if late := [m.received_at for m in messages if m.received_at < window.since and m.is_covered_by(window)]:
        notices.append(
            f"This includes {counted(len(late), 'earlier message')} that had not been read before, "
            f"back to {day(window.iso(min(late)))}."
        )
    return notices


def address_notices(preferences: Preferences) -> list[str]:
    if preferences.given_addresses or not preferences.own_addresses:
        return []
    inferred = " and ".join(sorted(preferences.own_addresses))
    return [
        f"You have given no address, so yours was inferred from the mail: {inferred}. "
        "If that is wrong, give it in Settings or with --me."
    ]


def model_notices(
    facts: Facts, *, has_model: bool, judging_fault: str | None = None, narration_fault: str | None = None
) -> list[str]:
    in_window = (entry.verdict for entry in facts.entries if entry.message.is_covered_by(facts.window))
    first = [verdict for verdict in in_window if not verdict.model and not verdict.muted]
    if not has_model:
        return ["No model is set up, so the built-in classifier sorted this mail."] if first else []
    waiting = sum(verdict.attempts < len(BATCH_SIZES) for verdict in first)
    notices = []
    if waiting and judging_fault:
        notices.append(
            f"{judging_fault} Built-in verdicts stand for {counted(waiting, 'message')}, "
            "and the next run tries again."
        )
    elif waiting:
        notices.append(
            f"The model has {counted(waiting, 'message')} left to judge; built-in verdicts stand in."
        )
    if stuck := len(first) - waiting:
        notices.append(f"The model could not judge {counted(stuck, 'message')}; built-in verdicts stand.")
    if narration_fault:
        notices.append(f"{narration_fault} The headline, stories and radar are plain extracts.")
    return notices


def message_json(entry: Entry, window: Window) -> Json:
    message, verdict = entry.message, entry.verdict
    payment, meeting = verdict.found_payment(), verdict.found_meeting()
    return {
        "id": entry.id,
        "message_id": message.message_id or None,
        "thread": message.thread,
        "sources": entry.where.sources,
        "sender": message.sender,
        "sender_email": message.sender_email,
        "subject": message.subject,
        "received_at": window.iso(message.received_at),
        "link": None if verdict.suspicious else entry.where.link,
        "flags": entry.where.flags,
        "bucket": verdict.bucket,
        "category": verdict.category,
        "summary": verdict.summary,
        "reason": verdict.reason,
        "importance": verdict.importance,
        "topics": verdict.topics,
        "deadline": verdict.deadline and verdict.deadline.isoformat(),
        "decided_by": verdict.decided_by,
        "unsure": entry.is_unsure,
        "closed": entry.closed,
        "payment": payment.model_dump(mode="json", exclude=INTERNAL_FIELDS)
        if payment and payment.direction
        else None,
        "meeting": meeting and meeting_json(meeting, window),
        "left_out": message.left_out or None,
    }
