"""Reads the stored transactions and subscriptions as they stand on a given day."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from django.db.models import Q, QuerySet

from apps.core.chunks import chunks
from apps.money.mentions import payments_of
from apps.money.models import Subscription, SubscriptionMessage, Transaction, TransactionMessage
from apps.money.payment import Payment
from apps.money.sums import Line
from apps.text.amounts import in_minor_units

TERMS = ("merchant", "amount", "currency", "direction", "kind", "due_date", "day", "autopay")


@dataclass
class RunningSubscription:
    merchant: str
    amount: Decimal
    currency: str
    period: str | None
    last_charged: date | None
    next_renewal: date | None
    previous_amount: Decimal | None
    messages: list[int]


def ledger(first_day: date, today: date) -> list[Line]:
    """Returns the payments from that day on and every unpaid bill, in the order of their first messages."""
    is_current = Q(autopay=False) | Q(due_date=None) | Q(due_date__gte=today) | Q(last_day__gte=first_day)
    shown = Q(day__gte=first_day) | Q(is_current, direction="due")
    return lines_of(Transaction.objects.filter(shown, excluded=False), today)


def lines_of(transactions: QuerySet[Transaction], today: date) -> list[Line]:
    members = TransactionMessage.objects.filter(transaction__in=transactions)
    in_order = members.order_by("message__received_at", "message", "position")
    columns = ("transaction", "message", "position", *(f"transaction__{name}" for name in TERMS))
    lines: dict[int, Line] = {}
    for pk, message_id, position, *terms in in_order.values_list(*columns):
        merchant, amount, currency, direction, kind, due_date, day, autopay = terms
        if pk not in lines:
            lines[pk] = Line(
                merchant=merchant,
                amount=in_minor_units(amount, currency),
                currency=currency,
                direction=direction or None,
                kind=kind,
                due_date=due_date,
                date=day,
                presumed_paid=direction == "due" and autopay and (due_date or today) < today,
                messages=[],
                first_position=position,
            )
        lines[pk].messages.append(message_id)
        lines[pk].position = position
    return list(lines.values())


def subscriptions(today: date, citable: Iterable[int] = ()) -> list[RunningSubscription]:
    """Returns the running ones, next renewal first. Of their messages only the `citable` are listed."""
    running, messages = Subscription.objects.filter(ends_on__gte=today), defaultdict(list)
    for ids in chunks(sorted(citable)):
        members = SubscriptionMessage.objects.filter(message__in=ids).order_by("message")
        for pk, message_id in members.values_list("subscription", "message"):
            messages[pk].append(message_id)
    found = []
    for row in running.order_by("first_message", "position"):
        is_collected = row.autopay_on and row.autopay_on < today
        found.append(
            RunningSubscription(
                merchant=row.merchant,
                amount=in_minor_units(row.amount, row.currency),
                currency=row.currency,
                period=row.period or None,
                last_charged=row.autopay_on if is_collected else row.last_charged,
                next_renewal=row.renewal_after_autopay if is_collected else row.next_renewal,
                previous_amount=row.previous_amount and in_minor_units(row.previous_amount, row.currency),
                messages=messages[row.pk],
            )
        )
    return sorted(found, key=lambda each: (each.next_renewal or date.max, each.merchant))


def fixed_payments_of(message_ids: Iterable[int]) -> dict[int, list[Payment]]:
    """Returns each message's payments as the reader has fixed them, without those that they excluded."""
    payments = payments_of(message_ids)
    for ids in chunks(list(payments)):
        is_touched = Q(transaction__excluded=True) | ~Q(transaction__fixed_fields=[])
        members = TransactionMessage.objects.filter(is_touched, message__in=ids)
        for member in members.select_related("transaction"):
            transaction, own = member.transaction, payments[member.message_id]
            if transaction.excluded:
                own.pop(member.position, None)
            elif payment := own.get(member.position):
                fixes = {
                    name: getattr(transaction, name) for name in transaction.fixed_fields if name != "day"
                }
                fixed = own[member.position] = payment.model_copy(update=fixes)
                fixed.amount = in_minor_units(fixed.amount, fixed.currency)
    return {pk: list(own.values()) for pk, own in payments.items()}
