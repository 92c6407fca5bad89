"""Carries out the briefing's buttons, such as Done, Snooze and Mute.

Each action returns what to tell the reader, and how to undo it.
"""

from datetime import date, timedelta

from django.db import transaction
from django.utils import timezone

from apps.briefing.models import Visits
from apps.briefing.outline import day
from apps.core.clock import midnight
from apps.core.errors import Problem
from apps.core.models import Preferences
from apps.core.text import counted
from apps.dashboard.undo import token_for
from apps.followups.marks import mark, with_repeats
from apps.followups.models import ItemMessage, Mark, OpenItem
from apps.followups.queries import open_at
from apps.mail.models import Message
from apps.money.models import Transaction
from apps.money.queries import lines_of
from apps.money.sums import Line
from apps.runs.models import Json
from apps.triage.corrections import correct
from apps.triage.models import Correction, SenderRule

BUCKET_NAMES = {"action": "Needs you", "fyi": "FYI", "noise": "Noise"}


def set_state(ids: list[int], loop: str, state: str | None, back: date | None = None) -> Json:
    ids, zone = with_repeats(ids), Preferences.load().zone
    token = token_for((Mark, {"message__in": ids, "loop": loop}), messages=ids)
    back = back or timezone.localdate(timezone=zone) + timedelta(days=1)
    mark(ids, loop, state, midnight(back, zone) if state == Mark.State.SNOOZED else None)
    said = {"done": "Done.", "snoozed": f"Snoozed until {day(back)}."}.get(state or "", "Reopened.")
    return {"text": said, "undo": token}


def snooze(ids: list[int], loop: str, choice: str, days: int | None, until: date | None) -> Json:
    today = timezone.localdate()
    choices = {"snooze-week": today + timedelta(days=7 - today.weekday()), "snooze-until": until}
    back = choices.get(choice, until or today + timedelta(days=days or 1))
    if not back or back <= today:
        raise Problem("Choose a day after today for the snooze to end.")
    return set_state(ids, loop, Mark.State.SNOOZED, back)


def close_older(loop: str, days: int) -> Json:
    now = timezone.now()
    old = open_at(now, loop, OpenItem.objects.filter(last_at__lt=now - timedelta(days=days)))
    old = old.exclude(members__message__received_at__gte=now - timedelta(days=days))
    members = ItemMessage.objects.filter(item__in=old, closed="").values_list("message", flat=True)
    leads = list(old.values_list("lead", flat=True))
    closed = set_state(list({*leads, *members}), loop, Mark.State.DONE)
    return {**closed, "text": f"Closed {counted(len(leads), 'item')}."}


def move(ids: list[int], bucket: str) -> Json:
    # To make a thread an action, one message of it is enough.
    ids = ids[:1] if bucket == "action" else ids
    token = token_for((Correction, {"pk__in": ids}), messages=ids)
    for pk in ids:
        correct(pk, bucket)
    return {"text": f"Moved to {BUCKET_NAMES[bucket]}.", "undo": token, "always": bucket, "lead": ids[0]}


def create_sender_rule(message_id: int, effect: str) -> Json:
    if not (address := Message.objects.get(pk=message_id).sender_email):
        raise Problem("That message has no sender's address to make a rule for.")
    rule = {"match": SenderRule.Match.ADDRESS, "pattern": address}
    token = token_for((SenderRule, rule), (Correction, {"pk": message_id}), messages=[message_id])
    stored = SenderRule.objects.filter(**rule).first() or SenderRule(**rule)
    stored.effect = effect
    stored.save()
    if Correction.objects.filter(pk=message_id).exclude(bucket=effect).exists():
        correct(message_id, None)  # The correction would otherwise hold this very message against the rule.
    what = "is muted" if effect == SenderRule.Effect.MUTE else f"always goes to {BUCKET_NAMES[effect]}"
    toast = {"text": f"Mail from {address} {what}.", "undo": token}
    return {**toast, "bill": unpaid_bill_from(address)} if effect == SenderRule.Effect.MUTE else toast


@transaction.atomic
def rule_for_senders(message_ids: list[int], effect: str) -> Json:
    """Gives each message's sender a rule. With the effect "none", their mail is sorted like any other."""
    addresses = sorted(
        set(Message.objects.filter(pk__in=message_ids).values_list("sender_email", flat=True)) - {""}
    )
    rules = {"match": SenderRule.Match.ADDRESS, "pattern__in": addresses}
    token = token_for((SenderRule, rules))
    stored = {rule.pattern: rule for rule in SenderRule.objects.filter(**rules)}
    for address in addresses:
        rule = stored.get(address) or SenderRule(match=SenderRule.Match.ADDRESS, pattern=address)
        rule.effect = effect
        if effect != SenderRule.Effect.NONE or rule.financial or rule.currency:
            rule.save()
        elif rule.pk:
            rule.delete()
    said = {
        "surface": "Marked {} important.",
        "mute": "Muted {}.",
        "none": "Mail from {} is sorted as usual.",
    }
    toast = {"text": said[effect].format(counted(len(addresses), "sender")), "undo": token}
    bills = map(unpaid_bill_from, addresses if effect == SenderRule.Effect.MUTE else [])
    return {**toast, "bill": next(filter(None, bills), None)}


def unpaid_bill_from(address: str) -> Line | None:
    """Returns an unpaid bill from this address, if there is one.

    Muting hides a sender's cards, while what they bill is still owed.
    """
    bills = Transaction.objects.filter(
        direction="due", excluded=False, members__message__sender_email=address
    )
    return next((line for line in reversed(lines_of(bills, timezone.localdate())) if line.is_owed), None)


def mark_all_seen(newest: int) -> Json:
    token = token_for((Visits, {"pk": Visits.load().pk}))
    Visits.objects.filter(caught_up__lt=newest).update(caught_up=newest)
    return {"text": "You are caught up.", "undo": token}
