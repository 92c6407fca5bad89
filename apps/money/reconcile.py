"""Updates the transactions and subscriptions that some changed messages affect."""

from functools import partial

from apps.joins.keys import connected_messages
from apps.joins.rows import Joined, save_rows
from apps.joins.scope import Scope
from apps.money.ledger import TransactionBuilder, join_payments
from apps.money.matching import PaymentInMessage
from apps.money.mentions import payments_of
from apps.money.models import PaymentFix, Transaction, TransactionMessage
from apps.money.subscriptions import reconcile_subscriptions


def reconcile_payments(message_ids: set[int], scope: Scope) -> set[int]:
    """Rebuilds the affected transactions, and returns the ids of the messages whose transactions changed."""
    reached, reports = connected_messages("payment", message_ids, partial(load_reports, scope))
    # What a message says is still due already allows for the payment that it confirms.
    reports.sort(key=lambda each: (each.received_at, each.message_id, each.flow == "due", each.position))
    changed = save_rows(Transaction, reached, map(as_row, join_payments(reports)))
    # A deleted message took its transaction with it, so that is not among the changed ones.
    reconcile_subscriptions(changed | message_ids)
    return changed


def load_reports(scope: Scope, message_ids: list[int]) -> list[PaymentInMessage]:
    payments = payments_of(message_ids)
    fixes = {(fix.message_id, fix.position): fix for fix in PaymentFix.objects.filter(message__in=payments)}
    return [
        PaymentInMessage(
            message_id=message.pk,
            position=position,
            payment=payment,
            received_at=message.received_at,
            day=scope.day_of(message.received_at),
            party=message.party,
            sender=message.sender,
            subject=message.subject,
            thread=message.thread,
            fix=fixes.get((message.pk, position)),
        )
        for message in scope.received(payments)
        for position, payment in payments[message.pk].items()
    ]


def as_row(draft: TransactionBuilder) -> Joined:
    first = draft.reports[0]
    transaction = Transaction(
        **Transaction.columns_for(draft.whole) | {"amount": draft.remainder},
        first_message_id=first.message_id,
        position=first.position,
        day=draft.fixes.get("day", draft.day),
        last_day=draft.reports[-1].day,
        paid_in_part=draft.paid_in_part,
        excluded=draft.excluded,
        fixed_fields=sorted(draft.fixes),
    )
    members = [
        TransactionMessage(
            message_id=each.message_id,
            position=each.position,
            is_bill=each.flow == "due",
            has_failed=each.payment.failed,
        )
        for each in draft.reports
    ]
    return transaction, members
