"""The first run: an inbox, a model or none, and the reader's own details."""

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from apps.core.errors import Problem
from apps.core.models import Preferences
from apps.core.timetable import set_timetable
from apps.dashboard.setup_forms import InboxForm, ModelForm, OllamaForm, ReaderForm, guide_for
from apps.harness import ollama
from apps.harness.models import LanguageModel
from apps.mail import sources
from apps.mail.connectors import connector_for
from apps.mail.connectors.imap import microsoft
from apps.mail.connectors.imap.providers import PROVIDERS
from apps.mail.models import Source
from apps.operations import health
from apps.pipeline.starting import start_in_background
from apps.runs.models import Json

FLOW = "microsoft_flow"

owner_only = permission_required(["mail.view_message", "mail.add_source"], raise_exception=True)


def outcome(request: HttpRequest, context: Json) -> HttpResponse:
    return render(request, "dashboard/setup/outcome.html", context)


@owner_only
def inbox(request: HttpRequest) -> HttpResponse:
    typed = request.GET.get("target", "").strip()
    context: Json = {"sources": Source.objects.all(), "providers": PROVIDERS}
    try:
        if typed:
            guide = guide_for(typed, request.GET.get("provider", ""))
            form = InboxForm(request.POST if request.method == "POST" else None, typed, guide)
            if form.is_bound:
                return try_inbox(request, form)
            context |= {"form": form}
    except Problem as problem:
        if request.method == "POST":
            return outcome(request, {"fault": problem})
        context |= {"fault": problem}
    return render(request, "dashboard/setup/inbox.html", {**context, "typed": typed})


def try_inbox(request: HttpRequest, form: InboxForm) -> HttpResponse:
    if not form.is_valid():
        return outcome(request, {"form": form})
    source = form.source()
    if form.guide == "outlook":
        if not (flow := request.session.pop(FLOW, None)):
            request.session[FLOW] = flow = microsoft.begin_sign_in(source)
            return outcome(request, {"flow": flow})
        try:
            microsoft.finish_sign_in(source, flow, wait=False)
        except microsoft.SignInPending as pending:
            request.session[FLOW] = flow
            return outcome(request, {"flow": flow, "fault": pending})
    reads = health.try_source(source)
    if "test" in request.POST:
        return outcome(request, {"ready": f"It works: {reads}."})
    sources.start_afresh(source)
    source.save()
    sources.remember_own_addresses(connector_for(source))
    messages.success(request, f"Added {source}.")
    return HttpResponseClientRedirect(reverse("setup_inbox"))


@owner_only
def model(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        current = LanguageModel.objects.filter(is_default=True).first()
        forms = {
            "ollama": OllamaForm(auto_id="ollama_%s", label_suffix=""),
            "form": ModelForm(label_suffix=""),
        }
        return render(request, "dashboard/setup/model.html", {**forms, "current": current})
    form = ModelForm(request.POST)
    if not form.is_valid():
        return outcome(request, {} if "where" in request.POST else {"form": form})
    chosen = form.model()
    if "where" in request.POST:
        return outcome(request, {"destination": ollama.destination(chosen), "says_where": True})
    finding = health.attempt("model", lambda: health.try_model(chosen))
    if "test" in request.POST or not finding.ready:
        return outcome(
            request,
            {"ready": f"It answers: {finding.detail}"} if finding.ready else {"fault": finding.detail},
        )
    chosen.save()
    return HttpResponseClientRedirect(reverse("setup_reader"))


@require_POST
@owner_only
def ollama_models(request: HttpRequest) -> HttpResponse:
    form = OllamaForm(request.POST)
    if not form.is_valid():
        return outcome(request, {"form": form})
    address = form.cleaned_data["address"]
    try:
        offered = ollama.offered_by(address)
    except Problem as problem:
        return outcome(request, {"fault": problem})
    choices = {
        name: "Ollama's cloud"
        if is_remote
        else ollama.destination(LanguageModel(litellm_id=f"ollama_chat/{name}", api_base=address))
        for name, is_remote in offered.items()
    }
    return render(request, "dashboard/setup/ollama.html", {"choices": choices, "address": address})


@owner_only
def reader(request: HttpRequest) -> HttpResponse:
    preferences = Preferences.load()
    is_guess = not preferences.time_zone
    form = ReaderForm(
        request.POST or None,
        instance=preferences,
        initial={"time_zone": preferences.zone.key},
        label_suffix="",
    )
    if not form.is_valid():
        return render(
            request, "dashboard/setup/reader.html", {"form": form, "is_guess": is_guess and not form.is_bound}
        )
    form.save()
    if schedule := form.cleaned_data["schedule"]:
        set_timetable(schedule)
    start_in_background("setup")
    return redirect("briefing")
