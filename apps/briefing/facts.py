"""Everything in a briefing that code decides, gathered from the stored mail and verdicts."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from apps.briefing.marks import marks_at, undone_actions
from apps.briefing.models import Mark
from apps.briefing.schedule import build_schedule, is_past
from apps.briefing.threads import Threads
from apps.briefing.whereabouts import Whereabouts, not_put_away, whereabouts
from apps.core.clock import Window
from apps.mail.models import Copy, Message, covered_by
from apps.money.ledger import Ledger, build_ledger
from apps.money.matching import Report
from apps.runs.models import Json
from apps.triage.models import Verdict

# Left in the database: a briefing loads a thousand rows or more, and needs none of this.
BODIES = ("text", "quoted", "signature", "attached", "links", "calendar", "markup")
UNREAD = (
    *(f"message__{name}" for name in (*BODIES, "references", "to", "cc", "second_hand")),
    *("judged_bucket", "judged_reason", "judged_payment", "asks", "surely_action", "known_sender"),
    *("skills_version", "attempted_model", "claimed_by_job"),
)
FIRST_CHUNK = 125
LARGEST_CHUNK = 8000  # a query takes only so many ids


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
    unlisted_before: datetime | None  # open actions from before then are left out, if there were too many


def in_order_of_arrival(verdicts: QuerySet[Verdict]) -> list[Verdict]:
    return list(verdicts.select_related("message").defer(*UNREAD).order_by("message__received_at", "pk"))


def reports_of(verdicts: list[Verdict], window: Window) -> Iterator[Report]:
    for verdict in verdicts:
        if payment := verdict.found_payment():
            message = verdict.message
            day = window.day_of(message.received_at)
            yield Report(
                verdict.pk, payment, day, message.party, message.sender, message.subject, message.thread
            )


def stored_ledger(window: Window) -> Ledger:
    received = Q(message__outgoing=False, message__received_at__lte=window.until)
    verdicts = in_order_of_arrival(Verdict.objects.filter(received, payment__isnull=False))
    return build_ledger(reports_of(verdicts, window), window)


def gather(window: Window, source_ids: list[int], most_older: int | None = None) -> Facts:
    """`most_older` bounds the open actions from before the window. The newest are kept."""
    copies = Copy.objects.filter(source__in=source_ids)
    received = Verdict.objects.filter(
        Exists(copies.filter(message=OuterRef("pk"))),
        message__outgoing=False,
        message__received_at__lte=window.until,
    )
    recent = Message.objects.filter(covered_by(window)).values("pk")
    lasting = Verdict.objects.filter(Q(payment__isnull=False) | Q(meeting__isnull=False) | ~Q(journeys=[]))
    held_open = Mark.objects.filter(state__in=[Mark.State.OPEN, Mark.State.SNOOZED]).values("message")
    candidates = received.filter(pk__in=recent.union(lasting.values("pk"), held_open))
    verdicts = in_order_of_arrival(candidates)
    ledger, schedule = build_ledger(reports_of(verdicts, window), window), build_schedule(verdicts, window)
    threads = Threads(window, source_ids)
    still_matter = ledger.unpaid_bills | {pk for appointment in schedule for pk in appointment["messages"]}

    def as_entries(oldest_first: list[Verdict]) -> Iterator[Entry]:
        for end in range(len(oldest_first), 0, -LARGEST_CHUNK):
            chunk = oldest_first[max(end - LARGEST_CHUNK, 0) : end]
            ids = [verdict.pk for verdict in chunk]
            where = whereabouts(copies.filter(message__in=ids))
            marks = marks_at(window.until, Mark.Loop.RECEIVED, ids)
            for verdict in (v for v in reversed(chunk) if v.pk in where):  # else its source was just removed
                closed = marks.get(verdict.pk) or why_closed(
                    verdict, where[verdict.pk], threads, ledger, window
                )
                yield Entry(verdict, where[verdict.pk], None if closed == Mark.State.OPEN else closed)

    entries = [
        entry
        for entry in as_entries(verdicts)
        if entry.message.is_covered_by(window)
        or entry.is_open("action")
        or entry.closed == "snoozed"
        or entry.id in still_matter
    ]
    gathered = {verdict.pk for verdict in verdicts}
    older = (
        entry
        for chunk in older_actions(window, copies)
        for entry in as_entries(chunk)
        if entry.id not in gathered and not entry.closed
    )
    entries += (kept := list(islice(older, most_older)))
    unlisted_before = kept[-1].message.received_at if next(older, None) else None
    entries.sort(key=lambda entry: (entry.message.received_at, entry.id), reverse=True)

    # A payment in the window may settle a bill from before it, which is no longer listed.
    listed = {entry.id for entry in entries}
    for line in ledger.lines:
        line.messages = [pk for pk in line.messages if pk in listed]
    return Facts(window, entries, ledger, schedule, threads.waiting(), threads.promised(), unlisted_before)


def older_actions(window: Window, copies: QuerySet[Copy]) -> Iterator[list[Verdict]]:
    """In chunks, the newest chunk first. The database passes over those that are plainly closed."""
    # Adding 0 has it walk the dates, so that it can stop at the first chunk.
    actions = Message.objects.alias(number=F("pk") + 0).filter(
        Exists(not_put_away(copies).filter(message=OuterRef("pk"))),
        number__in=undone_actions(),
        outgoing=False,
        received_at__lt=window.since,
    )
    ids = actions.order_by("-received_at", "-pk").values_list("pk", flat=True).iterator(FIRST_CHUNK)
    size = FIRST_CHUNK
    while chunk := list(islice(ids, size)):
        size = min(2 * size, LARGEST_CHUNK)
        yield in_order_of_arrival(Verdict.objects.filter(pk__in=chunk))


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
