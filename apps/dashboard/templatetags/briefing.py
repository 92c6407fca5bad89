import re
from decimal import Decimal

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from apps.briefing import outline
from apps.dashboard.actions import BUCKET_NAMES

register = template.Library()
register.filter("day", outline.day)
register.filter("when", outline.when)


@register.filter
def amount(value: object) -> str:
    return f"{Decimal(str(value or 0)):,}"


@register.filter
def bucket(name: str) -> str:
    return BUCKET_NAMES.get(name, name)


@register.filter
def with_code(text: object) -> SafeString:
    """Faults are worded for the terminal too, so they put a command between backticks."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))
