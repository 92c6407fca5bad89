"""Puts a briefing together from its facts, its sources' outcomes and its narration."""

from collections import Counter
from dataclasses import replace

from apps.briefing.cards import make_cards
from apps.briefing.facts import BriefingFacts
from apps.briefing.headline import headline
from apps.briefing.models import Narration
from apps.briefing.notices import address_notices, sync_notices
from apps.briefing.sections import as_arranged
from apps.briefing.types import Briefing, Card, Deadline, SourceOutcome, Span
from apps.core.models import Preferences
from apps.money.sums import sum_payments
from apps.triage.choices import BUCKETS
from apps.triage.corrections import suggested_rules


def build_briefing(
    facts: BriefingFacts, sources: list[SourceOutcome], narration: list[Narration], notices: list[str]
) -> Briefing:
    window, preferences = facts.window, Preferences.load()
    cards = make_cards(facts, narration, has_interests=bool(preferences.interest_list))
    buckets = Counter(message.bucket for message in facts.messages)
    per_source = Counter(name for message in facts.messages for name in message.sources)
    now = window.until.astimezone(window.zone)
    briefing = Briefing(
        generated_at=now,
        window=Span(window.since.astimezone(window.zone), now),
        headline="",
        notices=[*sync_notices(facts, sources), *notices, *address_notices(preferences)],
        sources=[replace(source, messages=per_source[source.name]) for source in sources],
        counts={**{bucket: buckets[bucket] for bucket in BUCKETS}, "total": len(facts.messages)},
        messages=facts.messages,
        suspicious=cards["suspicious"],
        action=cards["action"],
        stories=cards["stories"],
        people=cards["people"],
        radar=cards["radar"],
        fyi=cards["fyi"],
        waiting=facts.waiting,
        promised=facts.promised,
        closed=facts.closed,
        money=sum_payments(facts.ledger),
        subscriptions=facts.subscriptions,
        schedule=facts.schedule,
        deliveries=facts.deliveries,
        deadlines=deadlines(facts, cards["action"]),
        suggested_rules=suggested_rules(),
        sections=as_arranged(),
        read_up_to=facts.read_up_to,
        pressing=facts.pressing,
        unloaded_current=facts.actions.unloaded_current,
        unloaded_older=facts.actions.unloaded_older,
    )
    briefing.headline = headline(briefing, facts, narration)
    return briefing


def deadlines(facts: BriefingFacts, actions: list[Card]) -> list[Deadline]:
    """Returns the days by which something must be done or paid, from today on."""
    bills = [
        Deadline(line.merchant, line.due_date, line.amount, line.currency, line.messages)
        for line in facts.ledger
        if line.direction == "due" and line.due_date
    ]
    billed = {pk for bill in bills for pk in bill.messages}
    tasks = [
        Deadline(card.title, card.deadline, None, None, card.messages)
        for card in actions
        if card.deadline and billed.isdisjoint(card.messages)
    ]
    ahead = (each for each in [*bills, *tasks] if each.date >= facts.window.today)
    return sorted(ahead, key=lambda each: each.date)
