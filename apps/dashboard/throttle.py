"""Rate-limits sign-in, by pausing a client after repeated failures."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from ipaddress import IPv6Address, IPv6Network
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone

from apps.dashboard.models import FailedSignIn

MOST_FAILURES = 5
PAUSE = timedelta(minutes=15)

View = Callable[..., HttpResponseBase]


def client_of(request: HttpRequest) -> str:
    """Returns the key under which a request's failures count: its network and its path.

    Passwords and links count apart, so that guessing at one cannot lock the reader out of the other.
    """
    return f"{network_of(request.META.get('REMOTE_ADDR', ''))} {request.path}"[:100]


def network_of(address: str) -> str:
    """Returns an IPv4 address as it is, and an IPv6 address as its /64, in which a client can pick any."""
    try:
        return str(IPv6Address(address).ipv4_mapped or IPv6Network((address, 64), strict=False))
    except ValueError:
        return address


def count_failure(request: HttpRequest | None = None, **kwargs: Any) -> None:
    FailedSignIn.objects.filter(at__lt=timezone.now() - PAUSE).delete()
    if request:
        FailedSignIn.objects.create(client=client_of(request))


def is_paused(request: HttpRequest) -> bool:
    failures = FailedSignIn.objects.filter(client=client_of(request), at__gte=timezone.now() - PAUSE)
    return failures.count() >= MOST_FAILURES


def throttled(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponseBase:
        if not is_paused(request):
            return view(request)
        response = render(request, "dashboard/login.html", {"is_throttled": True}, status=429)
        response["Retry-After"] = PAUSE.seconds
        return response

    return guarded
