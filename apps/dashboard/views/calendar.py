"""Serves the iCalendar feed at its secret URL."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound
from django.views.decorators.http import require_safe

from apps.briefing.facts import CardLimits
from apps.briefing.live import live_briefing
from apps.operations.calendar_feed import as_calendar, is_feed


@login_not_required  # A calendar program cannot sign in, so the address is the secret.
@require_safe
def feed(request: HttpRequest, token: str) -> HttpResponse:
    if not is_feed(token):
        return HttpResponseNotFound()
    return HttpResponse(
        as_calendar(live_briefing(CardLimits(0))), content_type="text/calendar; charset=utf-8"
    )
