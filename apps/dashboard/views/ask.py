"""Serves the Ask page, which takes a question about the stored mail and lists earlier ones."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from apps.assistant import workflows
from apps.core.errors import Problem
from apps.dashboard.roles import reader_only
from apps.harness.selection import chosen_name
from apps.runs.models import Run

EARLIER = 15


@reader_only
def ask(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        try:
            return redirect("run", workflows.start_asking(request.POST.get("question", "")).pk)
        except Problem as problem:
            messages.warning(request, str(problem))
    earlier = Run.objects.filter(workflow=workflows.ask.__name__)[:EARLIER]
    has_model = bool(chosen_name(workflows.ASSISTANT.name))
    return render(request, "dashboard/ask.html", {"earlier": earlier, "has_model": has_model})
