"""Scores the built-in classifier against what the reader went on to answer.

It needs no labels.
"""

from collections import Counter

from apps.core.errors import Problem
from apps.core.models import Preferences
from apps.mail.models import Message
from apps.people.history_entries import entries_of
from apps.people.history_store import HEADERS, history_for, record_contacts
from apps.runs.models import Json
from apps.triage.builtin.classifier import assess

CHUNK = 100


def replay() -> Json:
    """Judges each message from older mail only, without the reader's rules and corrections."""
    record_contacts()
    preferences = Preferences.load()
    received = Message.objects.filter(outgoing=False).order_by("received_at", "pk")
    history = history_for(received.only(*HEADERS).iterator(CHUNK))
    buckets: Counter[str] = Counter()
    answered: Counter[str] = Counter()
    for message in received.iterator(CHUNK):
        bucket = assess(message, preferences, preferences.zone, history.relation(message)).bucket
        buckets[bucket] += 1
        answered[bucket] += bool(history.answer_time(entries_of(message, preferences)[0]))
    if not buckets:
        raise Problem("No received mail is stored yet; run `nexo-mail triage` first.")
    return {
        "messages": buckets.total(),
        "answered": answered.total(),
        "answered_in_action": answered["action"],
        "answered_in_noise": answered["noise"],
        "action_share": round(buckets["action"] / buckets.total(), 3),
    }
