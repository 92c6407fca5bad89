"""Serves the pages that add, test, change and remove inboxes, including Microsoft's device-code sign-in.

Set-up and Settings use the same views.
"""

from functools import partial
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django_htmx.http import HttpResponseClientRedirect

from apps.core.errors import Problem
from apps.dashboard.forms.inbox import InboxForm, guide_for, guide_of, is_testable
from apps.dashboard.roles import owner_only
from apps.dashboard.views.connection_progress import outcome, test_connection
from apps.mail import sources
from apps.mail.connectors import connector_for
from apps.mail.connectors.imap import microsoft
from apps.mail.connectors.imap.providers import PROVIDERS
from apps.mail.models import Source
from apps.operations import health
from apps.pipeline.removal import Removal
from apps.pipeline.starting import apply_settings, is_setting_up
from apps.runs.models import Json

FLOW = "microsoft_flow"


@owner_only
def add(request: HttpRequest) -> HttpResponse:
    shown, provider = request.GET.get("target", "").strip(), request.GET.get("provider", "")
    typed = request.POST.get("target", shown).strip()
    context: Json = {"sources": Source.objects.all(), "providers": PROVIDERS, "typed": typed}
    try:
        if request.method == "POST":
            guide = guide_for(typed, provider)
            if typed != shown and guide != guide_for(shown, provider):  # It needs other fields.
                return HttpResponseClientRedirect(f"{reverse('setup_inbox')}?{urlencode({'target': typed})}")
            return test_and_save(request, InboxForm(request.POST, typed, guide))
        if typed:
            context["form"] = InboxForm(None, typed, guide_for(typed, provider))
    except Problem as problem:
        if request.method == "POST":
            return outcome(request, {"fault": problem})
        context["fault"] = problem
    return render(request, "dashboard/setup/inbox.html", context | {"is_setting_up": is_setting_up()})


@owner_only
def change(request: HttpRequest, source_id: int) -> HttpResponse:
    source = get_object_or_404(Source, pk=source_id)
    form = InboxForm(
        request.POST if request.method == "POST" else None, source.target, guide_of(source), source
    )
    if form.is_bound:
        return test_and_save(request, form)
    return render(
        request, "dashboard/settings/inbox.html", {"form": form, "source": source, "typed": source.target}
    )


def test_and_save(request: HttpRequest, form: InboxForm) -> HttpResponse:
    if not form.is_valid():
        return outcome(request, {"form": form})
    source, is_new = form.source, not form.instance.pk
    if not is_testable(source):
        if "test" in request.POST:
            return outcome(
                request, {"fault": "It is switched off or on another machine, so it is not tested."}
            )
        return save(request, "", source=source, is_new=is_new)
    then = report if "test" in request.POST else partial(save, source=source, is_new=is_new)
    if form.guide != "outlook" or not (is_new or "sign_in" in request.POST or FLOW in request.session):
        return test_connection(request, partial(health.try_source, source), then)
    if not (flow := request.session.pop(FLOW, None)):
        return test_connection(request, partial(microsoft.begin_sign_in, source), show_code)

    def sign_in() -> str | microsoft.SignInPending:
        try:
            microsoft.finish_sign_in(source, flow, wait=False)
        except microsoft.SignInPending as pending:
            return pending
        return health.try_source(source)

    def go_on(request: HttpRequest, result: Any) -> HttpResponse:
        return then(request, result) if isinstance(result, str) else show_code(request, flow, result)

    return test_connection(request, sign_in, go_on)


def show_code(request: HttpRequest, flow: Json, fault: Problem | None = None) -> HttpResponse:
    request.session[FLOW] = flow
    return outcome(request, {"flow": flow, "fault": fault})


def report(request: HttpRequest, reads: str) -> HttpResponse:
    return outcome(request, {"ready": f"It works: {reads}."})


def save(request: HttpRequest, reads: str, *, source: Source, is_new: bool) -> HttpResponse:
    with transaction.atomic():
        others = Source.objects.exclude(pk=source.pk)
        if others.filter(name=source.name).exists() or (
            source.pk and others.count() == Source.objects.count()
        ):
            raise Problem("The inboxes were changed meanwhile; open this page again.")
        sources.reset_sync_state(source)
        source.save()
        sources.remember_own_addresses(connector_for(source))
    if is_new and is_setting_up():
        messages.success(request, f"Added {source}.")
        return HttpResponseClientRedirect(reverse("setup_inbox"))
    apply_settings()
    state = "It is being read now." if source.enabled else "It is switched off."
    messages.success(request, f"{'Added' if is_new else 'Saved'} {source}. {state}")
    return HttpResponseClientRedirect(reverse("settings"))


@owner_only
def remove(request: HttpRequest, source_id: int) -> HttpResponse:
    removal = Removal(get_object_or_404(Source, pk=source_id))
    if request.method != "POST":
        return render(request, "dashboard/settings/remove_inbox.html", {"removal": removal})
    removal.carry_out(erase_history="erase" in request.POST)
    messages.success(request, f"Removed {removal.source}. The mailbox is untouched.")
    return redirect("settings")
