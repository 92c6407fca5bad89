"""What is new since the reader's last visit, and what closed by itself meanwhile."""

from datetime import timedelta

from django.db.models import Q
from django.forms import model_to_dict
from django.utils import timezone

from apps.briefing.models import Mark
from apps.dashboard.models import Visits
from apps.mail.models import Message
from apps.runs.models import Json

BETWEEN_VISITS = timedelta(minutes=30)
MOST_CLOSED = 50
HOW_IT_CLOSED = {
    "answered": "you replied",
    "paid": "it was paid",
    "expired": "it has passed",
    "done": "you put it away in your mail program",
    "waiting": "they replied",
    "promised": "you wrote again",
}


def open_items(digest: Json) -> set[str]:
    return {
        *(f"received:{card['messages'][0]}" for card in digest["action"]),
        *(f"{loop}:{sent['id']}" for loop in ("waiting", "promised") for sent in digest[loop]),
    }


def note_look(digest: Json, *, is_filling: bool) -> Visits:
    """While the first triage fills the page, nothing on it is newer than the rest."""
    visits, now = Visits.load(), timezone.now()
    before, items = model_to_dict(visits), open_items(digest)
    newest = max((message["id"] for message in digest["messages"]), default=0)
    if now - visits.last_at > BETWEEN_VISITS:
        visits.seen_last_visit, visits.open_lately = visits.seen, visits.open_now
        if timezone.localdate(visits.last_at) < timezone.localdate(now):
            visits.seen_before_today = visits.seen
    if is_filling or not visits.seen:
        visits.seen_last_visit, visits.open_lately = newest, []
    visits.seen = max(visits.seen, newest)
    visits.open_now, visits.open_lately = sorted(items), sorted(items.union(visits.open_lately))
    # Most looks write nothing, so they do not wait for a run's transaction.
    if model_to_dict(visits) != before or now - visits.last_at > timedelta(minutes=1):
        visits.last_at = now
        visits.save(update_fields=[name for name in before if name not in ("id", "caught_up")])
    return visits


def closed_by_itself(digest: Json, visits: Visits) -> list[Json]:
    listed = {message["id"]: message for message in digest["messages"]}
    unseen = (m for m in listed.values() if m["id"] > visits.seen_last_visit and m["bucket"] == "action")
    gone = {*visits.open_lately, *(f"received:{m['id']}" for m in unseen if m["closed"])} - open_items(digest)
    items = sorted((int(pk), loop) for loop, _, pk in (item.partition(":") for item in gone))[-500:]
    ids = [0, *(pk for pk, _ in items)]
    marked = set(Mark.objects.filter(message__in=ids).values_list("message", "loop"))
    stored = Message.objects.filter(Q(outgoing=True) | Q(verdict__bucket="action"), pk__in=ids)
    if digest["unlisted_before"]:
        stored = stored.filter(Q(outgoing=True) | Q(received_at__gt=digest["unlisted_before"]))
    subjects = dict(stored.values_list("pk", "subject"))
    closed = []
    for pk, loop in reversed(items):
        how = listed[pk]["closed"] if pk in listed else loop
        if how and pk in subjects and (pk, loop) not in marked:
            closed.append(
                {
                    "id": pk,
                    "loop": loop,
                    "subject": subjects[pk],
                    "how": HOW_IT_CLOSED.get(how, "it was dealt with"),
                }
            )
    return closed[:MOST_CLOSED]
