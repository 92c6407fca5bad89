"""Decides whose findings of payments, meetings and parcels are used: the classifier's or the model's.

That follows from its verdict and the reader's rules about money.
"""

from collections import defaultdict

from apps.core.models import Preferences
from apps.joins.models import Judge, Mention
from apps.joins.rows import values_of
from apps.mail.models import Message
from apps.money.finder import find_payment
from apps.money.models import PaymentMention
from apps.money.payment import Payment
from apps.schedule.models import DeliveryMention, EventMention, Kind
from apps.triage.models import Judgment, SenderRule, Stance, Verdict
from apps.triage.rules import ReaderRules

MENTIONS = (PaymentMention, EventMention, DeliveryMention)


def settle_mentions(verdicts: list[Verdict], reader_rules: ReaderRules) -> set[int]:
    """Marks the mentions that count, and returns the ids of the messages for which that changed anything."""
    by_message = {verdict.pk: verdict for verdict in verdicts}
    ruled, changed = apply_money_rules(verdicts, reader_rules)
    for model in MENTIONS:
        stored = list(model.objects.filter(message__in=by_message))
        by_model = {mention.message_id for mention in stored if mention.judge == Judge.MODEL}
        wrong = [m for m in stored if m.holds != holds(m, by_message[m.message_id], ruled, by_model)]
        for value in (True, False):
            if ids := [mention.pk for mention in wrong if mention.holds != value]:
                model.objects.filter(pk__in=ids).update(holds=value)
        changed.update(mention.message_id for mention in wrong)
    return changed


def holds(mention: Mention, verdict: Verdict, ruled: set[int], by_model: set[int]) -> bool:
    """Tells whether a mention counts.

    `ruled` and `by_model` hold the ids of the messages in which a rule, or a model, found such a fact.
    """
    judgment, is_given = verdict.judgment, verdict.pk in by_model
    if verdict.suspicious:
        return False
    if isinstance(mention, PaymentMention):
        finder = Judge.RULE if verdict.pk in ruled else finder_of(judgment, judgment.on_payment, is_given)
        return mention.judge in (Judge.READER, finder)
    # Only code finds journeys and parcels.
    is_meeting = isinstance(mention, EventMention) and mention.kind == Kind.MEETING
    return not is_meeting or mention.judge == finder_of(judgment, judgment.on_meeting, is_given)


def finder_of(judgment: Judgment, stance: str, is_given: bool) -> str:
    """Returns the judge whose mentions count. A model's silence erases nothing; only its "no" does."""
    has_spoken = is_given or stance == Stance.DISPUTES
    return Judge.MODEL if judgment.judge == Judge.MODEL and has_spoken else Judge.BUILTIN


def apply_money_rules(verdicts: list[Verdict], reader_rules: ReaderRules) -> tuple[set[int], set[int]]:
    """Returns the ids of the messages whose payments a rule gives, and of those for which that is new."""
    stored = defaultdict(list)
    for mention in PaymentMention.objects.filter(message__in=[v.pk for v in verdicts]).order_by("position"):
        stored[mention.message_id, mention.judge].append(mention)
    has_rules = any(rule.currency or rule.financial for rule in reader_rules.rules)
    ruled, changed = set(), set()
    for verdict in verdicts:
        judgment = verdict.judgment
        finder = finder_of(judgment, judgment.on_payment, bool(stored[verdict.pk, Judge.MODEL]))
        found = [mention.as_payment() for mention in stored[verdict.pk, finder] if has_rules]
        payments = (
            under_rules(found, verdict.message, reader_rules.rules_for(verdict.message)) if has_rules else []
        )
        new = [PaymentMention.of(p, verdict.pk, Judge.RULE, at) for at, p in enumerate(payments)]
        old = stored[verdict.pk, Judge.RULE]
        if [values_of(each, "holds") for each in old] != [values_of(each, "holds") for each in new]:
            PaymentMention.objects.filter(message=verdict.pk, judge=Judge.RULE).delete()
            PaymentMention.objects.bulk_create(new)
            changed.add(verdict.pk)
        ruled.update([verdict.pk] if new else [])
    return ruled, changed


def under_rules(found: list[Payment], message: Message, matching: list[SenderRule]) -> list[Payment]:
    """Returns the payments as the rules have them, or none if no rule bears on them."""
    currency = next((rule.currency for rule in matching if rule.currency), "")
    if any(rule.financial for rule in matching) and not (found and found[0].direction):
        sent, home = message.sent_at.date(), Preferences.load().currency
        payment = find_payment(message, sent, home, sender_currency=currency, always_financial=True)
        # The reader has said that it counts.
        return [payment.model_copy(update={"direction": payment.direction or "charged"})] if payment else []
    if not any(currency in payment.possible_currencies for payment in found):
        return []
    return [
        payment.model_copy(update={"currency": currency})
        if currency in payment.possible_currencies
        else payment
        for payment in found
    ]
