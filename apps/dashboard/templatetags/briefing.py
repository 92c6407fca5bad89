from decimal import Decimal

from django import template

from apps.briefing import outline

register = template.Library()
register.filter("day", outline.day)
register.filter("when", outline.when)


@register.filter
def amount(value: object) -> str:
    return f"{Decimal(str(value or 0)):,}"
