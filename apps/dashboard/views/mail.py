"""Reading and searching stored mail."""

from datetime import timedelta

from django import forms
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from apps.core.clock import midnight
from apps.core.models import Preferences
from apps.dashboard.actions import BUCKET_NAMES
from apps.dashboard.fields import DayField, MessageIds
from apps.dashboard.roles import reader_only
from apps.dashboard.threads import threads_of
from apps.mail import search
from apps.mail.models import Copy, Message, Source
from apps.runs.models import Json

A_PAGE = 30
LISTED = (
    "pk",
    "subject",
    "sender",
    "received_at",
    "outgoing",
    "verdict__bucket",
    "verdict__judgment__summary",
)


class SearchForm(forms.Form):
    q = forms.CharField(
        label="Words", required=False, max_length=500, widget=forms.SearchInput({"autofocus": True})
    )
    bucket = forms.ChoiceField(choices=[("", "Any"), *BUCKET_NAMES.items(), ("sent", "Sent")], required=False)
    source = forms.ModelChoiceField(Source.objects.all(), label="Inbox", empty_label="Any", required=False)
    since = DayField(label="From", required=False)
    until = DayField(label="To", required=False)
    page = forms.IntegerField(min_value=1, max_value=100_000, required=False)

    def found(self) -> QuerySet[Message]:
        given, zone = self.cleaned_data, timezone.get_current_timezone()
        messages = search.search(given["q"])
        if given["bucket"]:
            messages = messages.filter(
                **{"outgoing": True} if given["bucket"] == "sent" else {"verdict__bucket": given["bucket"]}
            )
        if given["source"]:
            messages = messages.filter(
                Exists(Copy.objects.filter(message=OuterRef("pk"), source=given["source"]))
            )
        if given["since"]:
            messages = messages.filter(received_at__gte=midnight(given["since"], zone))
        if given["until"]:
            messages = messages.filter(received_at__lt=midnight(given["until"] + timedelta(days=1), zone))
        return messages


def page_of(messages: QuerySet[Message], number: int) -> Json:
    """Without a count, which would read every match."""
    rows = list(messages.values(*LISTED)[(number - 1) * A_PAGE : number * A_PAGE + 1])
    return {"found": rows[:A_PAGE], "previous": number - 1, "next": number + 1 if rows[A_PAGE:] else None}


@reader_only
def search_page(request: HttpRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    results = page_of(form.found(), form.cleaned_data["page"] or 1) if form.is_valid() else {}
    return render(request, "dashboard/search.html", {"form": form, **results})


@reader_only
def noise_from(request: HttpRequest, message_id: int) -> HttpResponse:
    address = get_object_or_404(Message, pk=message_id).sender_email
    since = Preferences.load().window(timezone.now()).since
    noise = search.search("").filter(sender_email=address, verdict__bucket="noise", received_at__gte=since)
    return render(request, "dashboard/briefing/noise_from.html", {**page_of(noise, 1), "address": address})


@reader_only
def thread(request: HttpRequest, message_id: int) -> HttpResponse:
    ids = MessageIds().to_python([str(message_id), request.GET.get("with", "")])
    context = {"thread": threads_of(ids[:20]), "lead": message_id}
    if request.headers.get("HX-Request"):
        return render(request, "dashboard/thread.html", context)
    message = get_object_or_404(Message, pk=message_id)
    about = {"subject": message.subject, "has_verdict": hasattr(message, "verdict")}
    return render(request, "dashboard/message.html", context | about)
