"""Serves runs' pages, files, transcripts and past briefings, and handles Resume, Cancel and approvals."""

import io

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.assistant.workflows import stored_answer
from apps.briefing.digest import from_digest
from apps.core.errors import Problem
from apps.dashboard.briefing_page import FOLDS, BriefingPage
from apps.dashboard.lanes import lanes_of
from apps.dashboard.roles import reader_only
from apps.dashboard.views.briefing import render_folded
from apps.harness import approvals
from apps.harness.models import LanguageModel, Transcript
from apps.pipeline.starting import resume_run
from apps.runs import lifecycle
from apps.runs.leases import live_workers
from apps.runs.models import RESUMABLE, Artifact, Json, Run

RUNS_A_PAGE = 50
EVENTS_A_REPLY = 500


@reader_only
def run_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(Run.objects.all(), RUNS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "dashboard/runs.html", {"page": page})


@reader_only
def run_page(request: HttpRequest, run_id: int) -> HttpResponse:
    return render(request, "dashboard/run.html", run_context(run_id, after=0))


@reader_only
def events(request: HttpRequest, run_id: int) -> HttpResponse:
    after = request.GET.get("after", "0")
    if not after.isdecimal() or len(after) > 9:
        return HttpResponseBadRequest("`after` is the number of an event.")
    return render(request, "dashboard/run_update.html", run_context(run_id, int(after)))


def run_context(run_id: int, after: int) -> Json:
    """Returns the template context for a run, with its events past `after`.

    While more can come, the fragment asks again from where it ends.
    """
    # The run is read first: if it has ended, its last event is already stored.
    run = get_object_or_404(Run, pk=run_id)
    events = list(run.events.filter(seq__gt=after)[:EVENTS_A_REPLY])
    shown = events[-1].seq if events else after
    return {
        "run": run,
        "events": events,
        "shown": shown,
        "asks_again": run.is_active or shown < run.last_seq,
        "files": run.artifacts.order_by("name").values_list("name", flat=True),
        "answer": stored_answer(run),
        "lanes": lanes_of(run),
        "lacks_worker": run.is_active and not run.inline and not live_workers().exists(),
        "is_resumable": run.status in RESUMABLE,
        "approvals": approvals.pending(run),
        "decided": approvals.decided(run),
        "models": LanguageModel.objects.all(),
    }


@require_POST
@reader_only
def resume(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    call = request.POST.get("approve") or request.POST.get("refuse") or ""
    try:
        with transaction.atomic():
            if call.isdecimal():
                approvals.decide(run, int(call), approve="approve" in request.POST)
            resume_run(run, request.POST.get("model"))
    except Problem as problem:
        messages.warning(request, str(problem))
    return redirect("run", run.pk)


@require_POST
@reader_only
def cancel(request: HttpRequest, run_id: int) -> HttpResponse:
    try:
        lifecycle.cancel(get_object_or_404(Run, pk=run_id))
    except Problem as problem:
        messages.warning(request, str(problem))
    return redirect("run", run_id)


@reader_only
def past_briefing(request: HttpRequest, run_id: int) -> HttpResponse:
    page = BriefingPage(from_digest(get_object_or_404(Artifact, run=run_id, name="digest.json").content))
    if (key := request.GET.get("folded", "")) in FOLDS:
        return render_folded(request, page, key)
    return render(request, "dashboard/briefing/past.html", {**page.context(), "run_id": run_id})


@reader_only
def artifact(request: HttpRequest, run_id: int, name: str) -> FileResponse:
    stored = get_object_or_404(Artifact, run=run_id, name=name)
    return FileResponse(io.BytesIO(stored.content), as_attachment=True, filename=stored.name)


@reader_only
def transcript(request: HttpRequest, transcript_id: int) -> HttpResponse:
    return render(
        request, "dashboard/transcript.html", {"transcript": get_object_or_404(Transcript, pk=transcript_id)}
    )
