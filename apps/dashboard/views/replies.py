"""Serves a card's drafted reply, and its meeting as an .ics file."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from apps.assistant import drafting, workflows
from apps.core.errors import Problem
from apps.core.models import Preferences
from apps.dashboard.roles import reader_only
from apps.mail.models import Message
from apps.operations.calendar_feed import calendar_of
from apps.runs.models import Run
from apps.schedule.models import Event
from apps.schedule.queries import schedule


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


@reader_only
def meeting_file(request: HttpRequest, message_id: int) -> HttpResponse:
    """Returns a message's meeting as an .ics download.

    It holds the meeting as later mail has left it, under the same id as in the calendar feed.
    """
    now = timezone.now()
    entries = schedule(Preferences.load().window(now), Event.objects.filter(members__message=message_id))
    if not (entries := [entry for entry in entries if request.GET.get("key", entry.key) == entry.key]):
        raise Http404("That meeting is over, or was cancelled.")
    headers = {"Content-Disposition": 'attachment; filename="meeting.ics"'}
    return HttpResponse(
        calendar_of(entries, now), content_type="text/calendar; charset=utf-8", headers=headers
    )
