"""Builds the open items that come from the reader's sent mail: awaited replies and promises."""

from collections.abc import Iterator
from datetime import datetime

from apps.followups.closing import MARKED_DONE, Closing
from apps.followups.message_facts import MessageFacts
from apps.followups.models import Closed, Loop, Mark, OpenItem
from apps.followups.replies import Threads
from apps.text.folding import lowered
from apps.text.lexicon import words
from apps.text.topics import covers, topic_words
from apps.triage.models import SentMailNote

ANSWERING, DELIVERABLE = words("followups.answering"), words("followups.deliverable")
POSITIONS = {Loop.WAITING: 1, Loop.PROMISED: 2}


def build_sent_items(messages: list[MessageFacts], threads: Threads, now: datetime) -> Iterator[OpenItem]:
    written = [(each, each.sent_note) for each in messages if each.sent_note]
    # The reader waits for the latest request of each thread.
    for sent in {each.message.thread: each for each, own in written if own.request}.values():
        yield item_for(sent, Loop.WAITING, wait_ended(sent, threads), now)
    deliveries: dict[str, list[MessageFacts]] = {}
    for each, own in written:
        for key in each.keys.offers if own.delivery else ():
            deliveries.setdefault(key, []).append(each)
    for sent, own in ((each, own) for each, own in written if own.promise):
        later = list(threads.replies_after(sent))
        if Loop.PROMISED not in sent.marks and any(restates(each.sent_note, own) for each in later):
            continue
        elsewhere = (each for key in sent.delivery_keys(own.promise) for each in deliveries.get(key, []))
        keepers = [each for each in later if keeps(each, sent, own)]
        keepers += [each for each in elsewhere if each.at > sent.at and keeps(each, sent, own)]
        closing = None
        if keeper := min(keepers, key=lambda each: (each.at, each.message_id), default=None):
            closing = Closing(
                Closed.DONE, "A later message of yours kept it.", keeper.at, by=keeper.message_id
            )
        item = item_for(sent, Loop.PROMISED, closing, now)
        item.due = own.due
        yield item


def wait_ended(sent: MessageFacts, threads: Threads) -> Closing | None:
    for later in (each for each in threads.messages[sent.message.thread] if each.at > sent.at):
        if later.sent_note and later.sent_note.withdraws:
            return Closing(Closed.EXPIRED, "You withdrew it.", later.at)
        if not (later.message.outgoing or later.is_automatic or later.message.is_away_notice):
            return Closing(Closed.ANSWERED, "They replied.", later.at)
    return None


def restates(later: SentMailNote | None, promised: SentMailNote) -> bool:
    if not (later and later.promise):
        return False
    old, new = set(topic_words(promised.promise)), topic_words(later.promise)
    if old and new:
        return bool(old.intersection(new)) and covers(new, promised.promise)
    # "I'll send it on Friday" replaces the promise of a thing, and "I'll get back to you" does not.
    return is_to_answer(later.promise) == is_to_answer(promised.promise)


def keeps(later: MessageFacts, sent: MessageFacts, promised: SentMailNote) -> bool:
    """Tells whether a later message keeps the promise.

    A thing that was promised must be handed over. A promise to answer is kept by an answer.
    """
    said = later.sent_note
    if not said or not {*sent.message.to, *sent.message.cc} & {*later.message.to, *later.message.cc}:
        return False
    wanted, given = topic_words(promised.promise) or sent.subject_words, topic_words(said.delivery)
    if said.delivery and (not given or set(given).intersection(wanted)):
        return covers(given, promised.promise)
    return is_to_answer(promised.promise) and (said.is_answer or bool(said.delivery))


def is_to_answer(promise: str) -> bool:
    rest, count = ANSWERING.subn("", lowered(promise))
    return bool(count) and not DELIVERABLE.search(rest)


def item_for(sent: MessageFacts, loop: Loop, closing: Closing | None, now: datetime) -> OpenItem:
    mark = sent.marks.get(loop)
    if mark and mark.state != Mark.State.SNOOZED:
        closing = Closing(Closed.DONE, MARKED_DONE, mark.at) if mark.state == Mark.State.DONE else None
    return OpenItem(
        first_message_id=sent.message_id,
        position=POSITIONS[loop],
        loop=loop,
        lead_id=sent.message_id,
        last_at=sent.at,
        shown_at=now,
        wakes_at=mark.until if mark else None,
        closed=closing.how if closing else "",
        closed_because=closing.because if closing else "",
        closed_at=closing.at if closing else None,
        changed_by=closing.by if closing else None,
        closed_by_reader=bool(mark and mark.state == Mark.State.DONE),
    )
