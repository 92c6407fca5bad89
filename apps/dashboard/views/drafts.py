"""Starts the run in which a model drafts a reply, and serves the htmx fragment that polls for the draft."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from apps.assistant import drafting, workflows
from apps.core.errors import Problem
from apps.dashboard.roles import reader_only
from apps.mail.models import Message
from apps.runs.models import Run


@require_POST
@reader_only
def start_draft(request: HttpRequest, message_id: int) -> HttpResponse:
    message = get_object_or_404(Message.objects.exclude(verdict__suspicious=True), pk=message_id)
    try:
        return render(request, "dashboard/draft.html", {"run": drafting.start_drafting(message)})
    except Problem as problem:
        return render(request, "dashboard/draft.html", {"answer": {"text": str(problem)}})


@reader_only
def draft(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id, workflow=drafting.draft.__name__)
    answer = None if run.is_active else workflows.stored_answer(run) or {"text": run.reason}
    return render(request, "dashboard/draft.html", {"run": run, "answer": answer})
