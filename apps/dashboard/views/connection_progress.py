"""Shows the progress of a form's connection test, and carries on once it has passed."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from apps.core.errors import Problem
from apps.dashboard import connection_tests
from apps.dashboard.roles import owner_only
from apps.operations.health import explained
from apps.runs.models import Json


def outcome(request: HttpRequest, context: Json) -> HttpResponse:
    return render(request, "dashboard/setup/outcome.html", context)


def test_connection(
    request: HttpRequest, work: Callable[[], Any], on_success: connection_tests.OnSuccess
) -> HttpResponse:
    """Starts a connection test in the background, and responds with its progress or its result."""
    check = connection_tests.start("form", work, on_success)
    connection_tests.wait_briefly(check)
    return progress_of(request, check.token)


@require_POST
@owner_only
def poll(request: HttpRequest, token: str) -> HttpResponse:
    return progress_of(request, token)


def progress_of(request: HttpRequest, token: str) -> HttpResponse:
    check = connection_tests.under_way.get(token)
    if check and not check.is_over:
        return outcome(request, {"waiting": check})
    if not (check := connection_tests.under_way.pop(token, None)) or not check.on_success:
        return outcome(request, {"fault": "Nexo Mail was restarted meanwhile; press the button again."})
    try:
        return check.on_success(request, check.result())
    except Problem as problem:
        return outcome(request, {"fault": explained(problem)})
