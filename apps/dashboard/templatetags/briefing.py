from django import template

from apps.briefing import outline

register = template.Library()
register.filter("day", outline.day)
register.filter("when", outline.when)
register.filter("judge", lambda decided_by: outline.JUDGES[decided_by])
