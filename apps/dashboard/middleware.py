"""Defines the middleware for required sign-in, security headers, error pages and the time zone."""

import base64
import hashlib
from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRedirect

from apps.core.models import Preferences

Handler = Callable[[HttpRequest], HttpResponse]

# The history pages of django-simple-history have this one inline style.
HISTORY_STYLE = base64.b64encode(hashlib.sha256(b"border-top: 0").digest()).decode()
POLICY = (
    "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'; "
    f"style-src-attr 'unsafe-hashes' 'sha256-{HISTORY_STYLE}'"
)


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        # Otherwise htmx would swap the sign-in page into a fragment's place.
        if request.headers.get("HX-Request"):
            return HttpResponseClientRedirect(reverse("login"))
        return super().handle_no_permission(request, view_func)


def private_pages(get_response: Handler) -> Handler:
    """Adds the Content-Security-Policy and no-cache headers to every response.

    Pages load nothing from elsewhere, run no inline script, and stay out of the browser's cache.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = POLICY
        add_never_cache_headers(response)
        return response

    return middleware


def explained_errors(get_response: Handler) -> Handler:
    """Gives a page to the refusals that Django and our views send as a bare line, or as nothing."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        is_bare = response.status_code in (400, 404, 405) and not response.content.startswith(b"<!DOCTYPE")
        if is_bare and not request.headers.get("HX-Request"):
            response.content = render_to_string("400.html", {"detail": response.text})
            response["Content-Type"] = "text/html; charset=utf-8"
        return response

    return middleware


def reader_time_zone(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        with timezone.override(Preferences.load().zone):
            return get_response(request)

    return middleware
