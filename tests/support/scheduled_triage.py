"""Runs a triage as the schedule would, in this process."""

from apps.mail.models import Source
from apps.pipeline.outcomes import planned_sources
from apps.pipeline.starting import start_triage
from apps.runs import inline


def scheduled_run():
    """Returns how the first source fared."""
    run = inline.drive(start_triage(planned_sources(Source.objects.all()), "schedule", inline=True))
    return run.result["sources"][0]
