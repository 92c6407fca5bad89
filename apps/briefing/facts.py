"""Everything in a briefing that code decides, gathered from the stored mail and verdicts."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from apps.briefing.ledger import Ledger, build_ledger
from apps.briefing.marks import marks_at
from apps.briefing.models import Mark
from apps.briefing.schedule import build_schedule, is_past
from apps.briefing.threads import Threads
from apps.briefing.whereabouts import Whereabouts, whereabouts
from apps.core.clock import Window
from apps.mail.models import Copy, Message, messages_from
from apps.runs.models import Json
from apps.triage.models import Verdict

BODIES = ("text", "quoted", "signature", "attached", "links", "calendar", "markup")


@dataclass(frozen=True)
class Entry:
    """A received message in the briefing."""

    verdict: Verdict
    where: Whereabouts
    closed: str | None

    @property
    def id(self) -> int:
        return self.verdict.message_id

    @property
    def message(self) -> Message:
        return self.verdict.message

    @property
    def is_unsure(self) -> bool:
        return self.verdict.unsure and not self.where.is_put_away and not self.closed

    def is_open(self, bucket: str) -> bool:
        return self.verdict.bucket == bucket and not self.closed


@dataclass(frozen=True)
class Facts:
    window: Window
    entries: list[Entry]  # newest first
    ledger: Ledger
    schedule: list[Json]
    waiting: list[Json]
    promised: list[Json]


def in_order_of_arrival(verdicts: QuerySet[Verdict]) -> list[Verdict]:
    bodies = [f"message__{name}" for name in (*BODIES, "references")]
    return list(verdicts.select_related("message").defer(*bodies).order_by("message__received_at", "pk"))


def stored_ledger(window: Window) -> Ledger:
    received = Q(message__outgoing=False, message__received_at__lte=window.until)
    return build_ledger(in_order_of_arrival(Verdict.objects.filter(received, payment__isnull=False)), window)


def gather(window: Window, source_ids: list[int]) -> Facts:
    can_stay_open = Q(bucket="action") | Q(payment__isnull=False) | Q(meeting__isnull=False) | ~Q(journeys=[])
    candidates = Verdict.objects.filter(
        Q(message__received_at__gte=window.since) | can_stay_open,
        message__in=messages_from(source_ids).filter(outgoing=False, received_at__lte=window.until),
    )
    verdicts = in_order_of_arrival(candidates)
    ledger, schedule = build_ledger(verdicts, window), build_schedule(verdicts, window)
    threads = Threads(window, source_ids)
    still_matter = ledger.unpaid_bills | {pk for appointment in schedule for pk in appointment["messages"]}

    where = whereabouts(Copy.objects.filter(source__in=source_ids, message__in=candidates.values("pk")))
    marks = marks_at(window.until, Mark.Loop.RECEIVED)

    def closed(verdict: Verdict) -> str | None:
        if marked := marks.get(verdict.pk):
            return None if marked == Mark.State.OPEN else marked
        return why_closed(verdict, where[verdict.pk], threads, ledger, window)

    entries = [
        Entry(verdict, where[verdict.pk], closed(verdict))
        for verdict in reversed(verdicts)
        if verdict.pk in where  # else its source was removed a moment ago
    ]
    entries = [
        entry
        for entry in entries
        if entry.message.received_at >= window.since
        or entry.is_open("action")
        or entry.closed == "snoozed"
        or entry.id in still_matter
    ]
    # A payment in the window may settle a bill from before it, which is no longer listed.
    listed = {entry.id for entry in entries}
    for line in ledger.lines:
        line.messages = [pk for pk in line.messages if pk in listed]
    return Facts(window, entries, ledger, schedule, threads.waiting(), threads.promised())


def why_closed(
    verdict: Verdict, where: Whereabouts, threads: Threads, ledger: Ledger, window: Window
) -> str | None:
    is_action = verdict.bucket == "action"
    if where.is_put_away and verdict.bucket != "noise" and verdict.pk not in ledger.unpaid_bills:
        return "done"
    if is_action and threads.answer_to(verdict.message):
        return "answered"
    if verdict.pk in ledger.paid_bills:
        return "paid"
    return "expired" if is_action and has_lapsed(verdict, window) else None


def has_lapsed(verdict: Verdict, window: Window) -> bool:
    """Only an invitation or an offer does. Any other missed deadline is overdue."""
    if meeting := verdict.found_meeting():
        return verdict.category == "meeting" and is_past(meeting, window)
    return verdict.is_offer and verdict.deadline is not None and verdict.deadline < window.today
