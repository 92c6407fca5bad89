from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from apps.briefing.live import last_ended_triage, live_digest
from apps.briefing.starting import active_triage, start_in_background
from apps.dashboard.briefing_page import page_of
from apps.dashboard.views.sign_in import reader_only
from apps.runs.models import Run


@reader_only
def briefing(request: HttpRequest) -> HttpResponse:
    # Read before the briefing, so that a run which ends in between still refreshes the page.
    context = {"active": active_triage(), "last": last_ended_triage()}
    return render(request, "dashboard/briefing.html", context | page_of(live_digest()))


@reader_only
def progress(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    if not run.is_active:
        return HttpResponseClientRefresh()
    return render(request, "dashboard/progress.html", {"active": run})


@require_POST
@reader_only
def triage_now(request: HttpRequest) -> HttpResponse:
    run = start_in_background("button")
    return redirect("run", run.pk) if run else redirect("briefing")
