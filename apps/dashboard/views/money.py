"""Serves the Money page, its fetch of a whole month, the form that corrects a payment, and the CSV export."""

import csv
from contextlib import suppress
from datetime import date

from babel.numbers import is_currency
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from apps.core.text import one_line
from apps.dashboard.fields import DayField
from apps.dashboard.money_page import money_page
from apps.dashboard.roles import reader_only
from apps.followups.reconcile import reconcile
from apps.mail.models import Message
from apps.money import fixes
from apps.money.fixes import add_payment, fix_transaction, transaction_of
from apps.money.mentions import payments_of
from apps.money.models import FIXABLE, Transaction
from apps.money.payment import DIRECTIONS, KINDS
from apps.money.queries import ledger
from apps.pipeline.starting import active_triage, start_in_background
from apps.runs.models import Json
from apps.text.amounts import in_minor_units, typed_amount

COLUMNS = ("date", "merchant", "amount", "currency", "direction", "kind", "due_date")
BUTTONS = {
    "restore": fixes.restore_transaction,
    "exclude": fixes.exclude_transaction,
    "include": fixes.include_transaction,
}


class PaymentForm(forms.Form):
    merchant = forms.CharField(max_length=80)
    amount = forms.CharField(max_length=20)
    currency = forms.CharField(max_length=3)
    direction = forms.ChoiceField(choices=[(name, name) for name in DIRECTIONS])
    kind = forms.ChoiceField(choices=[(name, name.replace("_", " ")) for name in KINDS])
    day = DayField(label="Date", required=False)
    due_date = DayField(required=False)

    def given_values(self) -> Json:
        """Returns the values to store.

        A due date may be emptied. A date that is empty, or a field that was not sent, stays as it is.
        """
        values = {name: value for name, value in self.cleaned_data.items() if name in self.data}
        return {name: value for name, value in values.items() if value or name == "due_date"}

    def clean_merchant(self) -> str:
        return one_line(self.cleaned_data["merchant"], 80)

    def clean_currency(self) -> str:
        if not is_currency(currency := str(self.cleaned_data["currency"]).upper()):
            raise forms.ValidationError("Use a three-letter code such as USD or EUR.")
        return currency

    def clean(self) -> None:
        """Parses the amount last, since the currency settles what 12.500 means."""
        if {"amount", "currency"} <= self.cleaned_data.keys():
            currency = self.cleaned_data["currency"]
            if amount := typed_amount(self.cleaned_data["amount"], currency):
                self.cleaned_data["amount"] = in_minor_units(amount, currency)
            else:
                self.add_error("amount", "Give an amount above zero, such as 12.50.")


def initial_for(stored: Transaction | None, message: Message) -> Json:
    if not stored:
        return {"merchant": message.sender, "day": timezone.localdate(message.received_at)}
    values = {name: getattr(stored, name) for name in FIXABLE}
    return values | {"amount": in_minor_units(stored.amount, stored.currency)}


def month_in(text: str) -> date:
    with suppress(ValueError):
        if date(1971, 1, 1) <= (first := date.fromisoformat(f"{text}-01")) <= timezone.localdate():
            return first
    return timezone.localdate().replace(day=1)


@reader_only
def money(request: HttpRequest) -> HttpResponse:
    return render(request, "dashboard/money.html", money_page(month_in(request.GET.get("month", ""))))


@require_POST
@reader_only
def fetch_month(request: HttpRequest) -> HttpResponse:
    if active_triage():
        messages.warning(request, "A triage is running; fetch the rest when it has ended.")
    elif run := start_in_background("button", month_in(request.POST.get("month", ""))):
        return redirect("run", run.pk)
    return redirect("money")


@reader_only
def payment(request: HttpRequest, message_id: int) -> HttpResponse:
    message = get_object_or_404(Message, pk=message_id, verdict__isnull=False)
    position = int(text) if (text := request.GET.get("position", "")).isdecimal() and len(text) < 4 else 0
    stored = transaction_of(message_id, position)
    form = PaymentForm(request.POST or None, initial=initial_for(stored, message))
    if button := next((name for name in BUTTONS if name in request.POST), None):
        if stored:
            BUTTONS[button](stored)
    elif not form.is_valid():
        found = payments_of([message_id]).get(message_id, {}).get(position)
        others = stored.members.values_list("message", flat=True) if stored else []
        context = {"form": form, "message": message, "found": found, "stored": stored, "others": others}
        return render(request, "dashboard/payment.html", context)
    elif stored:
        fix_transaction(stored, form.given_values())
    else:
        add_payment(message_id, form.given_values())
    reconcile()
    return redirect("money")


@reader_only
def export(request: HttpRequest) -> HttpResponse:
    # The byte order mark tells Excel that the file is UTF-8.
    response = HttpResponse("\ufeff", content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = 'attachment; filename="payments.csv"'
    writer = csv.writer(response, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for line in ledger(date.min, timezone.localdate()):
        row = vars(line) | {"merchant": as_text(line.merchant)}
        writer.writerow(row[name] for name in COLUMNS)
    return response


def as_text(cell: str) -> str:
    """Returns the cell in a form that a spreadsheet cannot run as a formula.

    A spreadsheet reads a cell as a formula by its first sign, and may start a new cell at a semicolon.
    """
    cell = " ".join(cell.replace(";", ",").split())
    return cell if cell[:1].isalnum() else f"'{cell}"
