"""Rebuilds and stores the open items that changed messages affect, from received and sent mail.

Each group of received requests gives one item. `sent.py` builds those of the reader's own mail.
"""

from datetime import datetime
from functools import partial

from apps.followups.closing import MARKED_DONE, Closings
from apps.followups.message_facts import MessageFacts, load_facts
from apps.followups.models import Closed, ItemMessage, Loop, Mark, OpenItem
from apps.followups.replies import Threads
from apps.followups.request_groups import RequestGroups
from apps.followups.sent import build_sent_items
from apps.followups.updates import Updates
from apps.joins.keys import connected_messages
from apps.joins.rows import Joined, save_rows
from apps.joins.scope import Scope
from apps.text.amounts import in_minor_units


def reconcile_items(message_ids: set[int], scope: Scope, now: datetime) -> None:
    reached, messages = connected_messages("item", message_ids, partial(load_facts, scope))
    messages.sort(key=lambda each: (each.at, each.message_id))
    received = [each for each in messages if each.verdict]
    matters, threads = RequestGroups([each for each in received if each.is_request]), Threads(messages)
    closings = Closings(matters, threads, Updates(received, matters), scope.zone)

    rows: list[Joined] = [(item, []) for item in build_sent_items(messages, threads, now)]
    members_at: dict[str, tuple[OpenItem, list[ItemMessage]]] = {}
    for matter in matters.all:
        item, members = received_item(matter, closings, now)
        rows.append((item, members))
        for request, member in zip(matter, members, strict=True):
            for key in news_keys(request) if not member.closed else ():
                members_at.setdefault(key, (item, members))
    for news in (each for each in received if each.bucket == "fyi"):
        for item, members in [members_at[key] for key in news_keys(news) if key in members_at][:1]:
            members.append(ItemMessage(message_id=news.message_id, is_request=False))
            if is_flagged(news):
                item.flagged, item.ages = True, False
    save_rows(OpenItem, reached, rows)


def news_keys(each: MessageFacts) -> list[str]:
    """Returns the keys that match an FYI message with a request.

    News goes on a request's card if it is in its thread, or about its bill or parcel.
    """
    joined = (key for key in each.joined_keys if not key.startswith("event"))
    return [each.message.thread, *joined]


def is_flagged(each: MessageFacts) -> bool:
    return bool(each.where and "flagged" in each.where.flags)


def received_item(
    matter: list[MessageFacts], closings: Closings, now: datetime
) -> tuple[OpenItem, list[ItemMessage]]:
    marks = {request: closings.marks.get(request) for request in matter}
    endings = {request: closings.closing_of(request) for request in matter}
    members = {}
    for request in matter:
        ending, mark, repeats = endings[request], marks[request], closings.repeats[request]
        extension = closings.updates.extensions.get(request)
        members[request] = ItemMessage(
            message_id=request.message_id,
            repeats=repeats[0].message_id if repeats[1:] else None,
            closed=ending.how if ending and not ending.is_lapse else "",
            closed_because=ending.because if ending else "",
            lapses_at=ending.at if ending and ending.is_lapse else None,
            wakes_at=mark.until if mark else None,
            changed_by=(ending.by if ending else None) or (extension.message_id if extension else None),
            expired_at=ending.at if ending and ending.how == Closed.EXPIRED else None,
        )

    unclosed = [request for request in matter if not members[request].closed]
    # A request that will lapse must not speak for a card that stays.
    lasting = [request for request in unclosed if not endings[request]]
    speaking = lasting or unclosed or matter
    lead = next((each for each in reversed(speaking) if not members[each].wakes_at), speaking[-1])
    deadlines = list(filter(None, map(closings.deadline_of, speaking)))
    is_held = any(
        each.is_owed or each.corrected_at or ((mark := marks[each]) and mark.state == Mark.State.OPEN)
        for each in unclosed
    )
    flagged, wakes = any(map(is_flagged, speaking)), [members[each].wakes_at for each in unclosed]
    item = OpenItem(
        first_message_id=matter[0].message_id,
        loop=Loop.RECEIVED,
        lead_id=lead.message_id,
        last_at=lead.at,
        note=note_on(lead),
        due=min(deadlines, default=None),
        last_due=max(deadlines, default=None),
        importance=max(each.judgment.importance for each in speaking),
        surfaced=any(each.message.verdict.surfaced for each in speaking),
        flagged=flagged,
        ages=bool(lasting) and not (is_held or flagged),
        wakes_at=min(filter(None, wakes), default=None) if all(wakes) else None,
        shown_at=now,
    )
    if not lasting:
        last = max(filter(None, map(endings.get, unclosed or [lead])), key=lambda ending: ending.at)
        item.closed, item.lapses_at = ("", last.at) if unclosed else (last.how, None)
        item.closed_because, item.closed_at = last.because, last.at
        item.closed_by_reader = last.because == MARKED_DONE
    return item, list(members.values())


def note_on(lead: MessageFacts) -> str:
    """Returns a note of what is left to pay on a partly paid bill, or nothing.

    A bill's own words still ask for the whole amount after a part of it was paid.
    """
    bills = (member.transaction for member in lead.bills)
    bill = next((each for each in bills if each.is_owed and each.paid_in_part), None)
    return f"{in_minor_units(bill.amount, bill.currency)} {bill.currency} is left to pay." if bill else ""
