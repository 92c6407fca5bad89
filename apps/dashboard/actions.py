"""What the buttons on the briefing do. Each returns what to tell the reader, and how to undo it."""

from datetime import timedelta

from django.utils import timezone

from apps.briefing.facts import stored_ledger
from apps.briefing.live import live_digest
from apps.briefing.marks import mark
from apps.briefing.models import Mark
from apps.core.clock import midnight
from apps.core.errors import Problem
from apps.core.models import Preferences
from apps.core.text import counted
from apps.dashboard.models import Visits
from apps.dashboard.undo import token_for
from apps.mail.models import Message
from apps.money.ledger import is_owed
from apps.runs.models import Json
from apps.triage.corrections import correct
from apps.triage.models import Correction, SenderRule, Verdict

BUCKET_NAMES = {"action": "Needs you", "fyi": "FYI", "noise": "Noise"}


def set_state(ids: list[int], loop: str, state: str | None, days: int = 1) -> Json:
    token, zone = token_for((Mark, {"message__in": ids, "loop": loop})), Preferences.load().zone
    back = timezone.localdate(timezone=zone) + timedelta(days=days)
    mark(ids, loop, state, midnight(back, zone) if state == Mark.State.SNOOZED else None)
    said = {"done": "Done.", "snoozed": f"Snoozed until {back:%A}."}.get(state or "", "Reopened.")
    return {"text": said, "undo": token}


def close_older(loop: str, days: int) -> Json:
    digest, cutoff = live_digest(most_older=None), timezone.now() - timedelta(days=days)
    if loop == Mark.Loop.RECEIVED:
        groups = [card["messages"] for card in digest["action"]]
    else:
        groups = [[sent["id"]] for sent in digest[loop]]
    recent = set(Message.objects.filter(received_at__gte=cutoff).values_list("pk", flat=True))
    old = [group for group in groups if recent.isdisjoint(group)]
    closed = set_state([pk for group in old for pk in group], loop, Mark.State.DONE)
    return {**closed, "text": f"Closed {counted(len(old), 'item')}."}


def move(ids: list[int], bucket: str) -> Json:
    # To make a thread an action, one message of it is enough.
    ids = ids[:1] if bucket == "action" else ids
    token = token_for((Correction, {"pk__in": ids}), messages=ids)
    for pk in ids:
        correct(pk, bucket)
    return {"text": f"Moved to {BUCKET_NAMES[bucket]}.", "undo": token, "always": bucket, "lead": ids[0]}


def always(message_id: int, effect: str) -> Json:
    if not (address := Message.objects.get(pk=message_id).sender_email):
        raise Problem("That message has no sender's address to make a rule for.")
    rule = {"match": SenderRule.Match.ADDRESS, "pattern": address}
    token = token_for((SenderRule, rule), (Correction, {"pk": message_id}), messages=[message_id])
    stored = SenderRule.objects.filter(**rule).first() or SenderRule(**rule)
    stored.effect = effect
    stored.save()
    if Correction.objects.filter(pk=message_id).exclude(bucket=effect).exists():
        correct(message_id, None)  # or it would hold this very message against the rule
    what = "is muted" if effect == SenderRule.Effect.MUTE else f"always goes to {BUCKET_NAMES[effect]}"
    toast = {"text": f"Mail from {address} {what}.", "undo": token}
    return {**toast, "bill": unpaid_bill_from(address)} if effect == SenderRule.Effect.MUTE else toast


def unpaid_bill_from(address: str) -> Json | None:
    """Muting hides a sender's cards, while what they bill is still owed."""
    own = set(
        Verdict.objects.filter(message__sender_email=address, payment__isnull=False).values_list(
            "pk", flat=True
        )
    )
    lines = stored_ledger(Preferences.load().window(timezone.now())).lines if own else []
    bill = next((line for line in reversed(lines) if is_owed(line) and own.intersection(line.messages)), None)
    return {**bill.as_json(), "currency": bill.payment.currency} if bill else None


def catch_up(newest: int) -> Json:
    token = token_for((Visits, {"pk": Visits.load().pk}))
    Visits.objects.update(caught_up=newest)
    return {"text": "You are caught up.", "undo": token}
