"""Serves the htmx fragment that starts and polls a form's connection test."""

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
    test = connection_tests.start("form", work, on_success)
    connection_tests.wait_briefly(test)
    return progress_of(request, test.token)


@require_POST
@owner_only
def poll(request: HttpRequest, token: str) -> HttpResponse:
    return progress_of(request, token)


def progress_of(request: HttpRequest, token: str) -> HttpResponse:
    test = connection_tests.under_way.get(token)
    if test and not test.is_over:
        return outcome(request, {"waiting": test})
    if not (test := connection_tests.under_way.pop(token, None)) or not test.on_success:
        return outcome(request, {"fault": "Nexo Mail was restarted meanwhile; press the button again."})
    try:
        return test.on_success(request, test.result())
    except Problem as problem:
        return outcome(request, {"fault": explained(problem)})
