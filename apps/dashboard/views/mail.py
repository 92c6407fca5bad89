"""Serves the search page, its button that fetches older mail, a thread, and the list of a sender's noise."""

from datetime import timedelta

from django import forms
from django.contrib import messages
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from apps.briefing.search import find, marked, read_back_to
from apps.briefing.search_query import Query, read_query, states
from apps.core.clock import midnight
from apps.core.errors import Problem
from apps.core.models import Preferences
from apps.dashboard.actions import BUCKET_NAMES
from apps.dashboard.fields import DayField, MessageIds
from apps.dashboard.roles import reader_only
from apps.dashboard.thread_page import MOST_MESSAGES, threads_of
from apps.mail import search
from apps.mail.models import Copy, Message, Source
from apps.pipeline.starting import active_triage, start_in_background
from apps.runs.models import Json

A_PAGE = 30
FURTHER_BACK = timedelta(days=180)
LONGEST_THREAD = 1000


class SearchForm(forms.Form):
    q = forms.CharField(
        label="Words", required=False, max_length=500, widget=forms.SearchInput({"autofocus": True})
    )
    bucket = forms.ChoiceField(choices=[("", "Any"), *BUCKET_NAMES.items(), ("sent", "Sent")], required=False)
    source = forms.ModelChoiceField(Source.objects.all(), label="Inbox", empty_label="Any", required=False)
    since = DayField(label="From", required=False)
    until = DayField(label="To", required=False)
    page = forms.IntegerField(min_value=1, max_value=1000, required=False)

    def query(self) -> Query:
        given, zone = self.cleaned_data, timezone.get_current_timezone()
        query = read_query(given["q"])
        if given["bucket"]:
            query.condition &= states()[given["bucket"]]
        if given["source"]:
            query.condition &= Q(Exists(Copy.objects.filter(message=OuterRef("pk"), source=given["source"])))
        if given["since"]:
            query.condition &= Q(received_at__gte=midnight(given["since"], zone))
        if given["until"]:
            query.condition &= Q(received_at__lt=midnight(given["until"] + timedelta(days=1), zone))
        return query


@reader_only
def search_page(request: HttpRequest) -> HttpResponse:
    form, since = SearchForm(request.GET), read_back_to()
    context: Json = {
        "form": form,
        "since": since,
        "further": since and timezone.localdate(since) - FURTHER_BACK,
    }
    if form.is_valid():
        try:
            query, page = form.query(), form.cleaned_data["page"] or 1
        except Problem as problem:
            form.add_error("q", str(problem))
        else:
            # There is no count, which would read every match.
            hits = find(query, (page - 1) * A_PAGE, A_PAGE + 1)
            found = [
                vars(hit)
                | {
                    name: marked(getattr(hit, name), query.marked)
                    for name in ("subject", "sender", "snippet")
                }
                for hit in hits[:A_PAGE]
            ]
            context |= {"found": found, "previous": page - 1, "next": page + 1 if hits[A_PAGE:] else None}
    return render(request, "dashboard/search.html", context)


@require_POST
@reader_only
def read_more(request: HttpRequest) -> HttpResponse:
    try:
        since = DayField().clean(request.POST.get("since"))
        if active_triage():
            raise Problem("A triage is running; read more when it has ended.")
        if run := start_in_background("button", since):
            return redirect("run", run.pk)
    except (Problem, forms.ValidationError) as problem:
        messages.warning(request, " ".join(getattr(problem, "messages", [str(problem)])))
    return redirect("search")


@reader_only
def noise_from(request: HttpRequest, message_id: int) -> HttpResponse:
    address = get_object_or_404(Message, pk=message_id).sender_email
    since = Preferences.load().window(timezone.now()).since
    noise = search.search("").filter(sender_email=address, verdict__bucket="noise", received_at__gte=since)
    found = list(noise.values("pk", "subject", "received_at")[: A_PAGE + 1])
    context = {"found": found[:A_PAGE], "next": bool(found[A_PAGE:]), "address": address}
    return render(request, "dashboard/briefing/noise_from.html", context)


@reader_only
def thread(request: HttpRequest, message_id: int) -> HttpResponse:
    ids = MessageIds().to_python([str(message_id), request.GET.get("with", "")])
    shown, earlier = threads_of(ids[:20], LONGEST_THREAD if "all" in request.GET else MOST_MESSAGES)
    context = {"thread": shown, "earlier": earlier, "lead": message_id}
    if request.headers.get("HX-Request"):
        return render(request, "dashboard/thread.html", context)
    message = get_object_or_404(Message, pk=message_id)
    about = {"subject": message.subject, "has_verdict": hasattr(message, "verdict")}
    return render(request, "dashboard/message.html", context | about)
