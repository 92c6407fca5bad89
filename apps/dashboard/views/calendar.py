"""Serves iCalendar data: the feed at its secret URL, and one meeting as an .ics download."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotFound
from django.utils import timezone
from django.views.decorators.http import require_safe

from apps.briefing.facts import CardLimits
from apps.briefing.live import live_briefing
from apps.core.models import Preferences
from apps.dashboard.roles import reader_only
from apps.operations.calendar_feed import as_calendar, calendar_of, is_feed
from apps.schedule.models import Event
from apps.schedule.queries import schedule


@login_not_required  # A calendar program cannot sign in, so the address is the secret.
@require_safe
def feed(request: HttpRequest, token: str) -> HttpResponse:
    if not is_feed(token):
        return HttpResponseNotFound()
    return HttpResponse(
        as_calendar(live_briefing(CardLimits(0))), content_type="text/calendar; charset=utf-8"
    )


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
