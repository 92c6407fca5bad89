"""Shows the progress of a form's connection test, and carries on once it has passed."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from apps.core.errors import Problem
from apps.dashboard import checks
from apps.operations.health import explained
from apps.runs.models import Json

owner_only = permission_required(["mail.view_message", "mail.add_source"], raise_exception=True)


def outcome(request: HttpRequest, context: Json) -> HttpResponse:
    return render(request, "dashboard/setup/outcome.html", context)


def checked(
    request: HttpRequest, work: Callable[[], Any], then: Callable[[HttpRequest, Any], HttpResponse]
) -> HttpResponse:
    """Does the work in the background. `then` gets the request that finds it done, and its result."""
    check = checks.start("form", work, then)
    checks.wait_briefly(check)
    return progress_of(request, check.token)


@require_POST
@owner_only
def poll(request: HttpRequest, token: str) -> HttpResponse:
    return progress_of(request, token)


def progress_of(request: HttpRequest, token: str) -> HttpResponse:
    check = checks.under_way.get(token)
    if check and not check.is_over:
        return outcome(request, {"waiting": check})
    if not (check := checks.under_way.pop(token, None)) or not check.then:
        return outcome(request, {"fault": "Nexo Mail was restarted meanwhile; press the button again."})
    try:
        response: HttpResponse = check.then(request, check.result())
    except Problem as problem:
        return outcome(request, {"fault": explained(problem)})
    return response
