"""Defines the models for payment mentions, transactions, subscriptions and the reader's fixes to them."""

from decimal import Decimal
from typing import Any

from django.db import models

from apps.joins.models import JoinedRow, Member, Mention
from apps.mail.models import Message
from apps.money.payment import Payment
from apps.text import references
from apps.text.amounts import in_minor_units

FIXABLE = ("merchant", "amount", "currency", "direction", "kind", "day", "due_date")


class AmountField(models.DecimalField[Any, Any]):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"max_digits": 40, "decimal_places": 8, **options})

    def from_db_value(self, value: Decimal | None, *context: Any) -> Decimal | None:
        """Strips the zeros that the column pads with, which would otherwise show."""
        return None if value is None else value.normalize()


class PaymentTerms(models.Model):
    merchant = models.TextField()
    amount = AmountField()
    currency = models.CharField(max_length=3)
    direction = models.CharField(max_length=8, help_text="Empty if it is unclear.")
    kind = models.CharField(max_length=16)
    due_date = models.DateField(null=True)
    autopay = models.BooleanField(default=False)
    period = models.CharField(max_length=16, default="")
    next_renewal = models.DateField(null=True)

    class Meta:
        abstract = True

    @classmethod
    def columns_for(cls, payment: Payment) -> dict[str, Any]:
        values = vars(payment) | {"direction": payment.direction or "", "period": payment.period or ""}
        values |= {f"{kind}_number": number[:64] for kind, number in payment.references.items()}
        return {field.name: values[field.name] for field in cls._meta.fields if field.name in values}


class PaymentMention(Mention, PaymentTerms):
    """Holds a payment as one message tells of it. `Payment` explains the fields."""

    evidence = models.TextField(default="")
    possible_currencies = models.JSONField(default=list)
    order_number = models.CharField(max_length=64, default="")
    invoice_number = models.CharField(max_length=64, default="")
    receipt_number = models.CharField(max_length=64, default="")
    failed = models.BooleanField(default=False)
    via_bank = models.BooleanField(default=False)
    other_amount = AmountField(null=True)
    other_currency = models.CharField(max_length=3, default="")
    is_part = models.BooleanField(default=False)
    remaining = AmountField(null=True)

    def __str__(self) -> str:
        return f"Payment in message {self.message_id}"

    @classmethod
    def of(cls, payment: Payment, message_id: int, judge: str, position: int) -> "PaymentMention":
        return cls(message_id=message_id, judge=judge, position=position, **cls.columns_for(payment))

    def as_payment(self) -> Payment:
        numbers = {kind: getattr(self, f"{kind}_number") for kind in references.KINDS}
        values = vars(self) | {
            "amount": in_minor_units(self.amount, self.currency),
            "direction": self.direction or None,
            "period": self.period or None,
            "references": {kind: number for kind, number in numbers.items() if number},
        }
        return Payment.model_validate(values)


class PaymentFix(models.Model):
    """Holds what the reader changed of a transaction.

    Transactions can be rebuilt, so it names one of the transaction's mentions.
    """

    message = models.ForeignKey(Message, models.CASCADE, related_name="payment_fixes")
    position = models.PositiveSmallIntegerField(default=0)
    excluded = models.BooleanField(default=False)
    # A field that is empty is as it was found.
    merchant = models.TextField(default="")
    amount = AmountField(null=True, help_text="Of a bill, the whole amount before any part payment.")
    currency = models.CharField(max_length=3, default="")
    direction = models.CharField(max_length=8, default="")
    kind = models.CharField(max_length=16, default="")
    day = models.DateField(null=True)
    due_date = models.DateField(null=True)
    has_no_due_date = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "position"], name="one_fix_a_mention")]

    def __str__(self) -> str:
        return f"Fix to the payment of message {self.message_id}"

    @property
    def changes(self) -> dict[str, Any]:
        given = {name: value for name in FIXABLE if (value := getattr(self, name))}
        return given | {"due_date": None} if self.has_no_due_date else given


class Transaction(JoinedRow, PaymentTerms):
    """Holds one payment or bill, however many messages tell of it, with the reader's fixes applied."""

    day = models.DateField(db_index=True)
    last_day = models.DateField(help_text="The day of its latest message.")
    paid_in_part = AmountField(default=0, help_text="What other transactions took off this bill's amount.")
    excluded = models.BooleanField(default=False)
    fixed_fields = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first_message", "position"], name="one_transaction")]
        indexes = [models.Index(fields=["direction"], name="transactions_by_direction")]

    def __str__(self) -> str:
        return f"Transaction {self.pk}"

    @property
    def is_owed(self) -> bool:
        """Tells whether it stays unpaid unless the reader acts."""
        return self.direction == "due" and not self.excluded and not (self.autopay and self.due_date)


class TransactionMessage(Member):
    transaction = models.ForeignKey(Transaction, models.CASCADE, related_name="members")
    position = models.PositiveSmallIntegerField(help_text="Which of the message's payments it is.")
    is_bill = models.BooleanField(help_text="This message asks for the money.")
    has_failed = models.BooleanField(help_text="This message says that paying did not work.")

    def __str__(self) -> str:
        return f"Message {self.message_id} of transaction {self.transaction_id}"


class Subscription(JoinedRow):
    merchant = models.TextField()
    amount = AmountField()
    currency = models.CharField(max_length=3)
    period = models.CharField(max_length=16)
    previous_amount = AmountField(null=True)
    last_charged = models.DateField(null=True)
    next_renewal = models.DateField(null=True)
    autopay_on = models.DateField(null=True, help_text="After this day it counts as charged.")
    renewal_after_autopay = models.DateField(null=True)
    ends_on = models.DateField(db_index=True, help_text="After this day it has ended, unless mail comes.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first_message", "position"], name="one_subscription")]

    def __str__(self) -> str:
        return f"Subscription {self.pk}"


class SubscriptionMessage(Member):
    subscription = models.ForeignKey(Subscription, models.CASCADE, related_name="members")

    def __str__(self) -> str:
        return f"Message {self.message_id} of subscription {self.subscription_id}"
