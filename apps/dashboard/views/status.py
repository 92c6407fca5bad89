from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from apps.dashboard.roles import reader_only
from apps.operations.health import findings
from apps.runs.leases import live_workers


@reader_only
def status(request: HttpRequest) -> HttpResponse:
    """The checks sign in to each source and ask the model, so only a POST runs them."""
    if request.method == "POST":
        return render(request, "dashboard/findings.html", {"findings": list(findings())})
    return render(request, "dashboard/status.html", {"workers": live_workers()})
