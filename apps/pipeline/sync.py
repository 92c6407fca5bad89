"""Runs the first stage of a triage, which syncs each available source and gives its mail first verdicts."""

import logging
import time
from itertools import count

from django.conf import settings
from django.db import OperationalError
from django.db.models import Q
from django.db.models.functions import Now

from apps.core.errors import Problem
from apps.core.text import counted, printable
from apps.followups.marks import undone_actions
from apps.followups.reconcile import reconcile
from apps.mail.connectors import connector_for
from apps.mail.connectors.base import Unreachable
from apps.mail.models import Message, Source
from apps.mail.ownership import mark_outgoing
from apps.mail.reply_linking import link_replies
from apps.mail.sync import Sync
from apps.pipeline.early_verdicts import EarlyVerdicts
from apps.pipeline.judging import queue_batches
from apps.pipeline.outcomes import outcome_name
from apps.pipeline.plan import Plan
from apps.pipeline.reconcile import throttled_reconcile
from apps.runs.context import RunContext
from apps.runs.models import Json
from apps.runs.registry import step
from apps.triage.agent.backlog import backlog
from apps.triage.agent.definition import SOURCE_AGENT
from apps.triage.sorting import give_first_verdicts
from apps.triage.window import include_unjudged

logger = logging.getLogger(__name__)

REMOVED = "It was removed while the run was under way."
MOST_MESSAGE_EVENTS = 20
NETWORK_WAIT_SECONDS = 120
NETWORK_RETRY_SECONDS = 5


def walk_sources(run: RunContext, plan: Plan) -> None:
    workers = {
        source.pk: source.worker
        for source in Source.objects.all()
        if source.is_elsewhere or not run.run.inline
    }
    for listed in plan.sources:
        if "status" in listed:
            skip(run, listed["name"], listed["reason"])
        else:
            run.spawn(outcome_name(listed), sync_source, worker=workers.get(listed["id"], ""), listed=listed)


def skip(run: RunContext, name: str, reason: str | None) -> Json:
    run.emit("source.skipped", f"{name}: skipped. {reason}", source=name, reason=reason)
    return {"status": "skipped", "reason": reason}


def why_unavailable(run: RunContext, source: Source) -> str | None:
    if source.is_elsewhere:
        return source.worker_is_down
    try:
        return connector_for(source).unavailable()
    except Exception as error:  # A broken check is no proof of a broken source.
        reason = explain(error)
        run.emit(
            "source.check_failed",
            f"{source}: trying it unchecked. {reason}",
            source=source.name,
            reason=reason,
        )
        return None


@step
def sync_source(run: RunContext, listed: Json) -> None:
    plan = Plan.of(run.payload)
    outcome = run.checkpoint(outcome_name(listed), lambda: sync_and_sort(run, plan, listed))
    is_read = outcome["status"] in ("done", "partial")
    Source.objects.filter(pk=listed["id"]).update(
        status=outcome["status"],
        reason=printable(outcome["reason"] or ""),
        notices=outcome.get("notices", []),
    )
    changing = Source.objects.filter(pk=listed["id"], failing_since__isnull=not is_read)
    changing.update(failing_since=None if is_read else Now())
    queue_batches(run, plan)


def sync_and_sort(run: RunContext, plan: Plan, listed: Json) -> Json:
    name = listed["name"]
    source = Source.objects.filter(pk=listed["id"]).first()
    obstacle = why_unavailable(run, source) if source else listed.get("reason") or REMOVED
    if obstacle or not source:
        return skip(run, name, obstacle)

    cut_short = count()  # The briefing has every reason, and the log keeps the first few.
    early_verdicts = EarlyVerdicts(run, plan, source)

    def report(new: list[Message]) -> None:
        run.note_progress()
        run.emit(
            "source.fetched",
            f"{name}: fetched {counted(sync.fetched, 'message')}.",
            source=name,
            fetched=sync.fetched,
        )
        for message in (m for m in new if m.left_out and next(cut_short) < MOST_MESSAGE_EVENTS):
            text = f"{name}: message {message.pk}. {message.left_out}"
            run.emit("message.cut_short", text, source=name, message=message.pk, reason=message.left_out)
        early_verdicts.note_stored(new)

    run.emit("source.started", f"{name}: looking for new mail.", source=name)
    sync = Sync(
        source,
        plan.window,
        plan.replay,
        unattended=plan.trigger in ("schedule", "backlog"),
        still_open=Q(message__in=undone_actions()),
        on_stored=report,
        ensure_active=run.ensure_active,
    )
    failure = None
    try:
        sync_with_network_wait(run, sync)
    except OperationalError:
        raise  # Our own database is at fault, not the source.
    except Exception as error:
        failure = explain(error)
    for reason in (fault.reason for fault in sync.unreadable[:MOST_MESSAGE_EVENTS]):
        run.emit("message.unreadable", f"{name}: {reason}", source=name, reason=reason)
    for warning in sync.warnings:
        run.emit("source.doubted", f"{name}: {warning}", source=name, reason=warning)
    mark_outgoing()
    include_unjudged(plan.window, source.pk, sync.since)
    link_replies(source, plan.window)
    first = give_first_verdicts(plan.window, [source.pk], after_chunk=throttled_reconcile(plan))
    reconcile(plan.replayed_at)
    sync.note_judged()
    counts = {"fetched": sync.fetched, "first_verdicts": first}
    if plan.models[SOURCE_AGENT.name]:
        counts["to_judge"] = backlog(plan.window, [source.pk]).count()
    if failure:
        run.emit("source.failed", f"{name}: {failure}", source=name, reason=failure, **counts)
        return {"status": "partial" if sync.fetched else "failed", "reason": failure}
    run.emit(
        "source.synced", f"{name}: synced, {counted(first, 'new first verdict')}.", source=name, **counts
    )
    return {**outcome_of(sync), "notices": sync.notices}


def outcome_of(sync: Sync) -> Json:
    reasons = [*sync.warnings, *(fault.reason for fault in sync.unreadable[:1])]
    if others := len(sync.unreadable[1:]):
        reasons.append(f"{others} more could not be read.")
    if not reasons:
        return {"status": "done", "reason": None}
    return {"status": "partial" if sync.source.copies.exists() else "failed", "reason": " ".join(reasons)}


def sync_with_network_wait(run: RunContext, sync: Sync) -> None:
    """Syncs a source, and in an unattended run waits a while for the network.

    The schedule fires as a machine wakes, before its network is back. A person is told at once.
    """
    deadline = None
    while True:
        try:
            return sync.perform()
        except Unreachable as error:
            if not sync.unattended or (deadline and time.monotonic() >= deadline):
                raise
            if not deadline:
                deadline, name = time.monotonic() + NETWORK_WAIT_SECONDS, sync.source.name
                text = f"{name}: waiting for the network. {error}"
                run.emit("source.waiting", text, source=name, reason=str(error))
        time.sleep(NETWORK_RETRY_SECONDS)
        run.ensure_active()


def explain(error: Exception) -> str:
    if isinstance(error, Problem):
        return str(error)
    logger.error("A source failed unexpectedly", exc_info=error)
    return f"An unexpected {type(error).__name__} was raised; see {settings.LOG_FILE}."
