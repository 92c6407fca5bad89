"""Classifies the newest mail during a long sync, so that the briefing shows it before the rest."""

from datetime import timedelta

from apps.core.models import Preferences
from apps.core.text import counted
from apps.followups.reconcile import reconcile
from apps.mail.models import Message, Source
from apps.mail.ownership import mark_outgoing
from apps.pipeline.plan import Plan
from apps.runs.context import RunContext
from apps.triage.sorting import give_provisional_verdicts

MESSAGES = 400
RECENT = timedelta(days=3)


class EarlyVerdicts:
    def __init__(self, run: RunContext, plan: Plan, source: Source) -> None:
        self.run, self.plan, self.source = run, plan, source
        self.preferences = Preferences.load()
        self.received, self.has_recent_mail, self.is_filled = 0, False, False

    def note_stored(self, new: list[Message]) -> None:
        """Fills the screen once, when enough has come. A source may give its oldest mail first."""
        received = [message for message in new if not self.preferences.is_own(message.sender_email)]
        self.received += len(received)
        self.has_recent_mail |= any(self.plan.window.until - each.received_at < RECENT for each in received)
        if self.received >= MESSAGES and self.has_recent_mail and not self.is_filled:
            self.is_filled = True
            self.fill()

    def fill(self) -> None:
        mark_outgoing()
        judged = give_provisional_verdicts(self.plan.window, self.source.pk, MESSAGES)
        reconcile(self.plan.replayed_at)
        name = self.source.name
        text = f"{name}: sorted the newest {counted(judged, 'message')}, and reads on."
        self.run.emit("source.previewed", text, source=name, messages=judged)
