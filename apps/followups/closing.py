"""Decides whether a request is closed and why, and works out its deadline.

In doubt it stays open.
"""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from apps.core.clock import midnight
from apps.core.text import one_line
from apps.followups.message_facts import MessageFacts
from apps.followups.models import Closed, Loop, Mark
from apps.followups.replies import Threads
from apps.followups.request_groups import RequestGroups
from apps.followups.updates import Update, Updates
from apps.schedule.models import Delivery, EventMessage

MARKED_DONE, PUT_AWAY, PAID = "You marked it done.", "You put it away in your mail program.", "It was paid."
EVENT_OUTCOMES: dict[str, str] = {
    EventMessage.Outcome.CANCELLED: "The meeting was cancelled.",
    EventMessage.Outcome.UPDATED: "An updated invitation replaced it.",
    EventMessage.Outcome.MOVED: "The meeting was moved.",
}


@dataclass(frozen=True)
class Closing:
    how: str
    because: str
    at: datetime
    is_lapse: bool = False  # It closes only once that time has come.
    by: int | None = None  # This is the id of the message that closed it, if that may be in another thread.


class Closings:
    def __init__(self, matters: RequestGroups, threads: Threads, updates: Updates, zone: ZoneInfo) -> None:
        self.repeats, self.threads, self.updates, self.zone = matters.repeats, threads, updates, zone
        self.marks: dict[MessageFacts, Mark] = {}
        self.answerable_in: dict[MessageFacts, list[str]] = {}
        self.newest_patches: dict[str, MessageFacts] = {}
        for request, repeats in self.repeats.items():
            if request is repeats[0]:
                self.note_marks(repeats)
                named = dict.fromkeys(each.message.thread for each in repeats)
                self.answerable_in[request] = [thread for thread in named if threads.sent[thread]]
        patches = (each for each in self.repeats if each.patch_tag)
        for patch in sorted(patches, key=lambda each: (each.patch_version, each.at, each.message_id)):
            self.newest_patches[patch.patch_name] = patch

    def note_marks(self, repeats: list[MessageFacts]) -> None:
        """Records which of the reader's marks applies to each of a request's repeats.

        A snooze covers later repeats. So does Done, for a reminder of a bill that is not yet late.
        """
        mark, due = None, None
        for request in repeats:
            if own := request.marks.get(Loop.RECEIVED):
                mark, due = own, request.judgment.deadline
            elif any(member.has_failed for member in request.bills):
                mark = None
            elif mark and mark.state == Mark.State.DONE:
                mark = (
                    mark if request.bills and due and request.at.astimezone(self.zone).date() <= due else None
                )
            if mark and mark.state == Mark.State.DONE and (request.corrected_at or mark.at) > mark.at:
                mark = None  # The reader has said since that it needs them.
            if mark:
                self.marks[request] = mark

    def deadline_of(self, request: MessageFacts) -> date | None:
        owed = (member.transaction for member in request.bills if member.transaction.direction == "due")
        due_dates = [bill.due_date for bill in owed if bill.due_date]
        is_fixed = any("due_date" in member.transaction.fixed_fields for member in request.bills)
        if is_fixed:
            return min(due_dates, default=None)
        return self.updates.deadline_of(request) or min(due_dates, default=request.judgment.deadline)

    def closing_of(self, request: MessageFacts) -> Closing | None:
        mark = self.marks.get(request)
        if mark and mark.state != Mark.State.SNOOZED:
            return Closing(Closed.DONE, MARKED_DONE, mark.at) if mark.state == Mark.State.DONE else None
        if request.is_put_away and not request.is_owed:
            return Closing(Closed.DONE, PUT_AWAY, request.at)
        if reply := self.threads.answer_to(request, self.answerable_in[self.repeats[request][0]]):
            return Closing(Closed.ANSWERED, "You replied.", reply.at)
        if request.bills and all(member.transaction.direction != "due" for member in request.bills):
            last_day = max(member.transaction.last_day for member in request.bills)
            return Closing(Closed.PAID, PAID, midnight(last_day, self.zone))
        closing = self.superseded(request) or self.lapse_of(request)
        # The reader who said afterwards that it needs them knew better.
        return None if closing and request.corrected_at and request.corrected_at > closing.at else closing

    def superseded(self, request: MessageFacts) -> Closing | None:
        if closer := self.updates.closers.get(request):
            who = one_line(closer.message.sender, 60)
            what = "withdrew it" if closer.traits.update == Update.WITHDRAWN else "dealt with it"
            return Closing(Closed.EXPIRED, f"{who} {what}.", closer.at, by=closer.message_id)
        if request.event and request.event.outcome and request.is_invitation:
            return Closing(Closed.EXPIRED, EVENT_OUTCOMES[request.event.outcome], request.event.event.last_at)
        if (notice := request.delivery) and notice.later_status and not request.is_owed:
            has_arrived = notice.later_status == Delivery.Status.DELIVERED
            because = "The parcel has reached you." if has_arrived else "There is later news of the parcel."
            return Closing(Closed.EXPIRED, because, notice.delivery.last_at)
        newer = self.newest_patches[request.patch_name] if request.patch_tag else request
        if newer.patch_version > request.patch_version and newer.at > request.at:
            return Closing(Closed.EXPIRED, "A newer version of the patch replaced it.", newer.at)
        return None

    def lapse_of(self, request: MessageFacts) -> Closing | None:
        """Returns the closing that comes when its occasion or offer ends.

        Any other missed deadline is overdue.
        """
        deadline, traits = self.deadline_of(request), request.traits
        if request.is_owed:
            return None
        if request.event and request.is_invitation:
            ends = request.event.ends_at
        elif traits.is_offer and deadline:
            return Closing(Closed.EXPIRED, "The offer has ended.", self.end_of(deadline), is_lapse=True)
        else:
            ends = self.end_of(traits.occasion) if traits.occasion else None
        if not ends or (deadline and deadline > ends.astimezone(self.zone).date()):
            return None
        return Closing(Closed.EXPIRED, "Its occasion has passed.", ends, is_lapse=True)

    def end_of(self, day: date) -> datetime:
        return midnight(day + timedelta(days=1), self.zone)
