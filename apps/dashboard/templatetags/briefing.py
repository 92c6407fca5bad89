"""Defines the template filters for dates, amounts, links and bucket names."""

import re
from decimal import Decimal

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from apps.briefing import outline
from apps.dashboard.actions import BUCKET_NAMES
from apps.money.sums import Line
from apps.text.links import host_of

register = template.Library()
register.filter("day", lambda value: outline.day(value, timezone.localdate()))
register.filter("when", outline.when)
register.filter("host", lambda url: host_of(url or ""))


@register.filter
def amount(value: object) -> str:
    return f"{Decimal(str(value) or 0):,}"


@register.filter
def payment_url(line: Line) -> str:
    url = f"{reverse('payment', args=line.messages[-1:])}?with={','.join(map(str, line.messages))}"
    return f"{url}&position={line.position}" if line.position else url


@register.filter
def bucket(name: str) -> str:
    return BUCKET_NAMES.get(name, name)


@register.filter
def with_code(text: object) -> SafeString:
    """Escapes the text, and turns what stands between backticks into <code>.

    Faults are worded for the terminal too, so they put a command between backticks.
    """
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))
