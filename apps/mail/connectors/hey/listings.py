"""Lists the threads of a HEY box, a bundle or Sent that were active since a given time."""

from collections.abc import Iterator
from datetime import datetime

from apps.mail.connectors.hey.program import USAGE, Failed, hey
from apps.mail.connectors.hey.records import Posting

MAX_PAGES = 500
# Rows are not promised in date order, so only a long stretch of old ones ends a listing.
OLD_ROWS_TO_STOP = 90
# These boxes are short, and ordered by when the reader put a thread there.
READ_TO_THE_END = ("asidebox", "laterbox", "bubblebox")


def pages(*command: str) -> Iterator[list[Posting]]:
    is_sent = command[0] == "thread"
    cursors: list[str] = []
    for _ in range(MAX_PAGES):
        envelope = hey(*command, *(f"--page={cursor}" for cursor in cursors[-1:]))
        data = envelope.get("data") or {}
        rows = Posting.each(data if is_sent else data.get("postings"))
        yield rows
        cursor = str(((envelope.get("meta") or {}) if is_sent else data).get("next_page") or "")
        if not cursor or not (rows or is_sent):  # In Sent, an empty page can have more behind it.
            return
        if cursor in cursors:
            break
        cursors.append(cursor)
    raise Failed(f"`hey {' '.join(command[:3])}` did not come to an end, so older threads are missing.")


def until_old(listing: Iterator[list[Posting]], since: datetime, box: str = "") -> Iterator[Posting]:
    old_rows = 0
    for page in listing:
        for posting in page:
            yield posting
            # The Imbox lists all that is bubbled up or unseen, however old, before any seen thread.
            may_precede_new = box == "imbox" and (posting.bubbled_up or not posting.seen)
            if posting.active_at:
                old_rows = old_rows + 1 if posting.is_before(since) and not may_precede_new else 0
        if old_rows >= OLD_ROWS_TO_STOP and box not in READ_TO_THE_END:
            return


def box_threads(box: str, account: str, since: datetime) -> Iterator[Posting]:
    """Yields a box's threads that were active since then, with bundles still folded."""
    rows = until_old(pages("box", "view", box, "--account", account), since, box)
    return (row for row in rows if row.kind in ("topic", "entry", "bundle") and not row.is_before(since))


def bundled_threads(bundle: Posting, account: str, since: datetime) -> Iterator[Posting]:
    # `bundle view` has only the unseen ones.
    command = (
        ("contact", "threads", bundle.creator.id) if bundle.creator.id else ("bundle", "view", bundle.id)
    )
    rows = until_old(pages(*map(str, command), "--account", account), since)
    return (row for row in rows if row.kind in ("topic", "entry") and not row.is_before(since))


def sent_threads(account: str, since: datetime) -> Iterator[Posting]:
    try:
        for row in until_old(pages("thread", "list", "--in", "sent", "--account", account), since):
            if not row.is_before(since):
                # In Sent, a row is a topic.
                yield row.model_copy(update={"topic_id": row.topic or row.id, "seen": True})
    except Failed as failure:
        if failure.status != USAGE:  # USAGE means that this release cannot list Sent.
            raise
