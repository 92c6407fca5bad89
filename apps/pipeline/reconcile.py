"""Reconciles at intervals during a triage, and once more at its end to gather the briefing's facts."""

import time
from collections.abc import Callable

from apps.briefing.facts import BriefingFacts, CardLimits, gather
from apps.briefing.messages import add_mentions
from apps.followups.reconcile import as_of, reconcile
from apps.joins.scope import Scope
from apps.mail.models import Source
from apps.pipeline.plan import Plan

REST = 5  # After reconciling, a long stage works this many times as long before it does so again.


def throttled_reconcile(plan: Plan) -> Callable[[], None]:
    """Returns a function that reconciles, unless it has done so too recently.

    That keeps the page filling, without joining one large matter over and over.
    """
    next_time = 0.0

    def reconcile_if_rested() -> None:
        nonlocal next_time
        if (started := time.monotonic()) >= next_time:
            reconcile(plan.replayed_at)
            next_time = time.monotonic() + REST * (time.monotonic() - started)

    return reconcile_if_rested


def reconciled_facts(plan: Plan, read_up_to: int = 0, limits: CardLimits | None = None) -> BriefingFacts:
    has_all_sources = not Source.objects.exclude(pk__in=plan.source_ids).exists()
    with as_of(Scope(plan.window.zone, plan.replayed_at)):
        source_ids = None if has_all_sources else plan.source_ids
        facts = gather(plan.window, plan.window.yesterday, source_ids, limits, read_up_to)
        add_mentions(facts.messages, plan.window)
    return facts
