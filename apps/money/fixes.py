"""Saves or undoes the reader's manual fixes: editing or excluding a transaction, or adding a payment."""

from typing import Any

from django.db import transaction as database

from apps.joins.models import Judge
from apps.mail.changes import note_changed
from apps.money.mentions import payments_of
from apps.money.models import FIXABLE, PaymentFix, PaymentMention, Transaction, TransactionMessage
from apps.money.payment import Payment


def transaction_of(message_id: int, position: int) -> Transaction | None:
    return Transaction.objects.filter(members__message=message_id, members__position=position).first()


@database.atomic
def fix_transaction(transaction: Transaction, values: dict[str, Any]) -> None:
    """Stores only the values that differ, so that later mail can still change the others."""
    changes = {name: values[name] for name in FIXABLE if name in values}
    changes = {name: value for name, value in changes.items() if value != getattr(transaction, name)}
    if "amount" in changes:
        changes["amount"] += transaction.paid_in_part
    save_fix(transaction, changes, excluded=False)


@database.atomic
def exclude_transaction(transaction: Transaction) -> None:
    save_fix(transaction, {}, excluded=True)


@database.atomic
def include_transaction(transaction: Transaction) -> None:
    """Counts an excluded transaction again, with the reader's other fixes."""
    save_fix(transaction, {}, excluded=False)


@database.atomic
def restore_transaction(transaction: Transaction) -> None:
    """Removes the reader's fixes, so that the transaction is again as it was found."""
    for member in (members := members_of(transaction)):
        PaymentFix.objects.filter(message=member.message_id, position=member.position).delete()
        own = PaymentMention.objects.filter(message=member.message_id, judge=Judge.READER)
        own.filter(position=member.position).delete()
    note_changed(member.message_id for member in members)


@database.atomic
def add_payment(message_id: int, values: dict[str, Any]) -> None:
    """Gives a payment to a message in which none was found."""
    keep_mention(message_id, 0, Payment(**values))
    PaymentFix.objects.update_or_create(
        message_id=message_id, position=0, defaults={"day": values.get("day"), "excluded": False}
    )
    note_changed([message_id])


def members_of(transaction: Transaction) -> list[TransactionMessage]:
    return list(transaction.members.order_by("message__received_at", "message"))


def save_fix(transaction: Transaction, changes: dict[str, Any], *, excluded: bool) -> None:
    """Stores the reader's changes, together with their earlier ones, as one fix.

    The fix names the latest mention, so that it cannot change how the earlier ones were joined.
    """
    members = members_of(transaction)
    earlier: dict[str, Any] = {}
    for member in members:
        for fix in PaymentFix.objects.filter(message=member.message_id, position=member.position):
            earlier |= {
                name: value for name, value in fix.changes.items() if name in transaction.fixed_fields
            }
            fix.delete()
    last, changes = members[-1], earlier | changes
    note_changed(member.message_id for member in members)
    if changes or excluded:
        PaymentFix.objects.create(
            message_id=last.message_id,
            position=last.position,
            excluded=excluded,
            has_no_due_date="due_date" in changes and not changes["due_date"],
            **changes,
        )
        if payment := payments_of([last.message_id]).get(last.message_id, {}).get(last.position):
            keep_mention(last.message_id, last.position, payment)


def keep_mention(message_id: int, position: int, payment: Payment) -> None:
    """Makes the mention the reader's own, so that no later judge can take it from under their fix."""
    PaymentMention.objects.update_or_create(
        message_id=message_id,
        judge=Judge.READER,
        position=position,
        defaults={**PaymentMention.columns_for(payment), "holds": True},
    )
