"""Defines the middleware that restores a request's scheme and client address behind a reverse proxy."""

from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]


def behind_proxy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        scheme, _, host = settings.PUBLIC_URL.partition("://")
        if request.META.get("HTTP_HOST") == host and host:
            request.META["wsgi.url_scheme"] = scheme
        # Waitress drops the X-Forwarded headers, and this one holds a single address.
        with suppress(KeyError, ValueError):
            peer = ip_address(request.META["REMOTE_ADDR"])
            if any(peer in network for network in settings.TRUSTED_PROXIES):
                request.META["REMOTE_ADDR"] = str(ip_address(request.META["HTTP_X_REAL_IP"]))
        return get_response(request)

    return middleware
