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

from apps.briefing.facts import stored_ledger
from apps.core.models import Preferences
from apps.core.text import one_line
from apps.dashboard.fields import MessageIds
from apps.dashboard.money_page import money_page
from apps.dashboard.roles import reader_only
from apps.money.payment import DIRECTIONS, KINDS
from apps.pipeline.starting import active_triage, start_in_background
from apps.text.amounts import in_minor_units, typed_amount
from apps.triage.corrections import fix_payment, restore_payment
from apps.triage.models import Verdict

COLUMNS = ("date", "merchant", "amount", "currency", "direction", "kind", "due_date")


class PaymentForm(forms.Form):
    merchant = forms.CharField(max_length=80)
    amount = forms.CharField(max_length=20)
    currency = forms.CharField(max_length=3)
    direction = forms.ChoiceField(choices=[(name, name) for name in DIRECTIONS])
    kind = forms.ChoiceField(choices=[(name, name.replace("_", " ")) for name in KINDS])

    def clean_merchant(self) -> str:
        return one_line(self.cleaned_data["merchant"], 80)

    def clean_currency(self) -> str:
        if not is_currency(currency := str(self.cleaned_data["currency"]).upper()):
            raise forms.ValidationError("Use a three-letter code such as USD or EUR.")
        return currency

    def clean(self) -> None:
        """The currency settles what 12.500 means, so the amount is read last."""
        if {"amount", "currency"} <= self.cleaned_data.keys():
            currency = self.cleaned_data["currency"]
            if amount := typed_amount(self.cleaned_data["amount"], currency):
                self.cleaned_data["amount"] = in_minor_units(amount, currency)
            else:
                self.add_error("amount", "Give an amount above zero, such as 12.50.")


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
    verdict = get_object_or_404(Verdict.objects.select_related("message"), pk=message_id)
    # All the messages of its line, or the others would count as a payment of their own.
    ids = MessageIds().to_python([str(message_id), request.GET.get("with", "")])
    form = PaymentForm(request.POST or None, initial=verdict.payment or verdict.judged_payment)
    if "restore" in request.POST:
        restore_payment(ids)
    elif "exclude" in request.POST:
        fix_payment(ids, None)
    elif form.is_valid():
        fix_payment(ids, form.cleaned_data)
    else:
        return render(request, "dashboard/payment.html", {"form": form, "verdict": verdict})
    return redirect("money")


@reader_only
def export(request: HttpRequest) -> HttpResponse:
    response = HttpResponse("\ufeff", content_type="text/csv; charset=utf-8")  # the mark tells Excel so
    response["Content-Disposition"] = 'attachment; filename="payments.csv"'
    writer = csv.writer(response, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for line in stored_ledger(Preferences.load().window(timezone.now(), date(1970, 1, 2))).lines:
        row = {
            **line.as_json(),
            "currency": line.payment.currency,
            "merchant": as_text(line.payment.merchant),
        }
        writer.writerow(row[name] for name in COLUMNS)
    return response


def as_text(cell: str) -> str:
    """A spreadsheet reads a cell as a formula by its first sign, and may start a new cell at a semicolon."""
    cell = " ".join(cell.replace(";", ",").split())
    return cell if cell[:1].isalnum() else f"'{cell}"
