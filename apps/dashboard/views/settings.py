"""Shows the settings at a glance, and changes the reader's details, the schedule and the limits."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from apps.briefing.freshness import outcome_of
from apps.core.models import Preferences
from apps.dashboard.forms import schedule
from apps.dashboard.forms.preferences import LimitsForm, ReaderForm
from apps.dashboard.roles import owner_only
from apps.harness.selection import chosen_model
from apps.mail.models import Source
from apps.pipeline.starting import apply_settings, is_setting_up
from apps.triage.agent.definition import SOURCE_AGENT
from apps.triage.trust.standing import standing_of


def post_data(request: HttpRequest) -> object:
    return request.POST if request.method == "POST" else None


@owner_only
def overview(request: HttpRequest) -> HttpResponse:
    preferences, model = Preferences.load(), chosen_model(SOURCE_AGENT.name)
    window = preferences.window(timezone.now())
    context = {
        "inboxes": [(source, outcome_of(source, window)) for source in Source.objects.all()],
        "model": model,
        "is_set_aside": model and standing_of(model).is_set_aside,
        "preferences": preferences,
        "window": window,
        "schedule": schedule.in_words(),
    }
    return render(request, "dashboard/settings/overview.html", context)


@owner_only
def reader(request: HttpRequest) -> HttpResponse:
    """Shows and saves the reader's details. In set-up this step also asks for the schedule."""
    is_first = is_setting_up()
    form, timing = ReaderForm(post_data(request)), schedule.ScheduleForm(post_data(request))
    if form.is_valid() and timing.is_valid():
        with transaction.atomic():
            form.save()
            timing.save()
        apply_settings()
        if is_first:
            return redirect("briefing")
        messages.success(request, f"Saved, and your mail is being sorted with it. {schedule.in_words()}")
        return redirect("settings")
    context = {"form": form, "timing": timing, "is_setting_up": is_first}
    return render(
        request, "dashboard/setup/reader.html", context | {"is_guess": is_first and not form.is_bound}
    )


@owner_only
def timing(request: HttpRequest) -> HttpResponse:
    form = schedule.ScheduleForm(post_data(request))
    if form.is_valid():
        form.save()
        messages.success(request, f"Saved. {schedule.in_words()}")
        return redirect("settings")
    return render(request, "dashboard/settings/schedule.html", {"timing": form, "now": schedule.in_words()})


@owner_only
def limits(request: HttpRequest) -> HttpResponse:
    form = LimitsForm(post_data(request))
    if form.is_valid():
        form.save()
        apply_settings()
        messages.success(request, "Saved, and a triage has started with the new limits.")
        return redirect("settings")
    return render(request, "dashboard/settings/limits.html", {"form": form})


def moved(request: HttpRequest, to: str, **ids: str) -> HttpResponse:
    """Redirects from a URL of the admin's to the page that does its job."""
    if request.method == "POST":
        messages.warning(request, "That form has moved here, so nothing was saved. Make the change again.")
    return redirect(reverse(to, kwargs=ids))
