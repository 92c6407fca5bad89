"""How each source fared, kept as a checkpoint of the run: {status, reason, notices}."""

from django.db.models import QuerySet

from apps.runs.models import Checkpoint, Json

NEVER_READ = {"status": "skipped", "reason": "It has not been read yet."}


def outcome_name(listed: Json) -> str:
    return f"source:{listed['id'] or 'named ' + listed['name'][:150]}"


def with_outcomes(sources: list[Json], checkpoints: QuerySet[Checkpoint]) -> list[Json]:
    """Each listed source with its latest outcome among these checkpoints, unless it has one already."""
    latest = checkpoints.order_by("-pk").values_list("value", flat=True)
    return [
        source
        if "status" in source
        else {**source, **(latest.filter(name=outcome_name(source)).first() or NEVER_READ)}
        for source in sources
    ]
