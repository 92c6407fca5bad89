"""Serves the Status page, which runs the health checks on request."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from apps.dashboard import connection_tests
from apps.dashboard.roles import reader_only
from apps.operations import health
from apps.runs.leases import live_workers


@reader_only
def status(request: HttpRequest) -> HttpResponse:
    """Shows the Status page.

    The checks sign in to each source and ask the model, so only a POST starts them.
    """
    if request.method != "POST":
        return render(request, "dashboard/status.html", {"workers": live_workers()})
    started = [
        check for token in request.POST.getlist("check") if (check := connection_tests.under_way.get(token))
    ]
    if not started:
        started = [
            connection_tests.shared(name, work) for name, work in health.parts(connection_tests.LIMIT_SECONDS)
        ]
        connection_tests.wait_briefly(*started)
    rows = [(check, check.is_over and health.attempt(check.name, check.result)) for check in started]
    return render(
        request, "dashboard/findings.html", {"rows": rows, "waits": not all(row[1] for row in rows)}
    )
