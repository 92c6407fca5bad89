"""Sends the morning briefing and alerts through Apprise, each to a target only once."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from typing import Any, NoReturn

from django.conf import settings
from django.db import connection
from django.utils import timezone

from apps.briefing.cards import URGENT_FROM
from apps.briefing.live import last_ended_triage, live_briefing
from apps.briefing.morning import morning_text
from apps.briefing.outline import tally, warnings
from apps.briefing.types import Briefing, ListedMessage
from apps.core.errors import Problem
from apps.core.models import Preferences
from apps.core.text import counted
from apps.mail.models import Source
from apps.operations.models import Sent, Target
from apps.pipeline.starting import start_in_background

logger = logging.getLogger(__name__)

A_DAY = timedelta(days=1)
FRESH = timedelta(hours=1)
LONGEST_WAIT_FOR_A_TRIAGE = timedelta(minutes=20)
RETRY_AFTER = timedelta(minutes=5)


@dataclass(frozen=True)
class Notification:
    title: str
    lines: dict[str, str]  # A line whose key was sent before is left out.


def deliver(*, after_triage: bool = False) -> int:
    """Sends the notifications that are due, and returns how many were sent.

    A target that fails is tried again in a few minutes.
    """
    now, briefing, sent = timezone.now().astimezone(Preferences.load().zone), cache(live_briefing), 0
    for target in Target.objects.exclude(failed_at__gt=now - RETRY_AFTER):
        for notice in due(target, now, briefing, after_triage):
            # Each line is claimed first, so that two processes cannot both send it.
            fresh = {key: line for key, line in notice.lines.items() if target.sent.get_or_create(key=key)[1]}
            if not fresh:
                continue
            body = (
                counted(len(fresh), "item")
                if target.counts_only and not any(fresh.values())
                else "\n".join(fresh.values())
            )
            if not send(target, notice.title, body):
                target.sent.filter(key__in=fresh).delete()
                break
            sent += 1
    return sent


def due(
    target: Target, now: datetime, briefing: Callable[[], Briefing], after_triage: bool
) -> Iterator[Notification]:
    if target.briefing_at and now.time() >= target.briefing_at:
        key, since = f"briefing:{now.date()}", datetime.combine(now.date(), target.briefing_at, now.tzinfo)
        if not target.sent.filter(key=key).exists() and (after_triage or is_fresh(since, now)):
            yield Notification("Your briefing", {key: briefing_text(briefing(), target.counts_only)})
    if target.is_quiet(now.time()):
        return
    if target.urgent_actions and (after_triage or has_delayed_alerts(target, now)):
        yield Notification(
            "Urgent",
            {
                f"urgent:{m.id}": "" if target.counts_only else f"{m.sender}: {m.summary}"
                for m in urgent(briefing(), now)
            },
        )
    if target.failing_sources:
        failing = Source.objects.filter(enabled=True, failing_since__lte=now - A_DAY)
        yield Notification(
            "An inbox has been failing for a day",
            {f"failing:{s.pk}:{s.failing_since}": "" if target.counts_only else s.name for s in failing},
        )


def has_delayed_alerts(target: Target, now: datetime) -> bool:
    """Tells whether the target's quiet hours have just ended, or its last send failed.

    Alerts come with a triage, except those that waited for the quiet hours or for a retry.
    """
    return bool(target.failed_at) or target.is_quiet((now - RETRY_AFTER).time())


def is_fresh(since: datetime, now: datetime) -> bool:
    """Tells whether the briefing is recent enough to send, or has waited too long for a triage.

    If it is not recent, this starts a triage, which sends the briefing as it ends.
    """
    last = last_ended_triage()
    if last and last.finished_at and last.finished_at >= since - FRESH:
        return True
    run = start_in_background("schedule")
    return not run or now - run.created_at > LONGEST_WAIT_FOR_A_TRIAGE


def urgent(briefing: Briefing, now: datetime) -> list[ListedMessage]:
    tomorrow = (now + A_DAY).date()
    return [
        message
        for message in briefing.messages
        if message.is_open("action")
        and now - message.received_at < A_DAY
        and (message.importance >= URGENT_FROM or (message.deadline or date.max) <= tomorrow)
    ]


def briefing_text(briefing: Briefing, counts_only: bool) -> str:
    if counts_only:
        unread = len(warnings(briefing))
        lines = [
            f"Open actions: {len(briefing.action)}. Coming up: {len(briefing.schedule)}.",
            tally(briefing),
        ]
        return "\n".join([f"Not read in full: {counted(unread, 'source')}.", *lines] if unread else lines)
    return morning_text(briefing)


def notifier(address: str) -> Any:
    import apprise  # It is slow to import, and notifications are off by default.

    services = apprise.Apprise(
        asset=apprise.AppriseAsset(app_id="Nexo Mail", image_url_mask="", image_url_logo="", async_mode=False)
    )
    if not services.add(address):
        raise Problem("That is no Apprise address; one looks like ntfys://ntfy.sh/your-topic.")
    return services


def send(target: Target, title: str, body: str) -> bool:
    # A sender must not be able to call @everyone in a chat.
    text = re.sub(r"(?<!\w)@|<(?=[!@#])", "\\g<0>\u200b", body)
    if settings.PUBLIC_URL:  # This is never a sign-in link, which the service could use.
        text += f"\n\n{settings.PUBLIC_URL}/"
    try:
        is_sent = bool(notifier(target.secret()).notify(text, title, body_format="text"))
    except Problem as problem:
        logger.warning("The notification target %s cannot be used: %s", target, problem)
        is_sent = False
    Target.objects.filter(pk=target.pk).update(failed_at=None if is_sent else timezone.now())
    return is_sent


def on_published(**kwargs: Any) -> None:
    Sent.objects.filter(at__lt=timezone.now() - 400 * A_DAY).delete()
    deliver(after_triage=True)


def deliver_forever() -> NoReturn:
    while True:
        try:
            deliver()
        except Exception:
            logger.exception("Could not send notifications")
        finally:
            connection.close()
        time.sleep(30)
