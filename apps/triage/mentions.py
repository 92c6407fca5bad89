"""Chooses whose payments and meetings count for a message: the classifier's, the LLM's or a rule's."""

from apps.joins.models import Judge, Mention
from apps.money.models import PaymentMention
from apps.schedule.models import DeliveryMention, EventMention, Kind
from apps.triage.models import Verdict
from apps.triage.money_rules import apply_money_rules
from apps.triage.rules import ReaderRules

MENTIONS = (PaymentMention, EventMention, DeliveryMention)


def select_mentions(verdicts: list[Verdict], reader_rules: ReaderRules) -> set[int]:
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
        finder = Judge.RULE if verdict.pk in ruled else judgment.judge_in_force(judgment.on_payment, is_given)
        return mention.judge in (Judge.READER, finder)
    # Only code finds journeys and parcels.
    is_meeting = isinstance(mention, EventMention) and mention.kind == Kind.MEETING
    return not is_meeting or mention.judge == judgment.judge_in_force(judgment.on_meeting, is_given)
