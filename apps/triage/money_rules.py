"""Applies the sender rules about money: a sender's currency, and that all their mail is financial."""

from collections import defaultdict

from apps.core.models import Preferences
from apps.joins.models import Judge
from apps.joins.rows import values_of
from apps.mail.models import Message
from apps.money.finder import find_payment
from apps.money.models import PaymentMention
from apps.money.payment import Payment
from apps.triage.models import SenderRule, Verdict
from apps.triage.rules import ReaderRules


def apply_money_rules(verdicts: list[Verdict], reader_rules: ReaderRules) -> tuple[set[int], set[int]]:
    """Returns the ids of the messages whose payments a rule gives, and of those for which that is new."""
    stored = defaultdict(list)
    for mention in PaymentMention.objects.filter(message__in=[v.pk for v in verdicts]).order_by("position"):
        stored[mention.message_id, mention.judge].append(mention)
    has_rules = any(rule.currency or rule.financial for rule in reader_rules.rules)
    ruled, changed = set(), set()
    for verdict in verdicts:
        judgment = verdict.judgment
        finder = judgment.judge_in_force(judgment.on_payment, bool(stored[verdict.pk, Judge.MODEL]))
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
