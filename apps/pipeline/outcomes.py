"""Lists a triage's sources for its plan, and reads each one's sync result from the run's checkpoints.

They are kept there so that a resumed run does not sync again.
"""

from collections.abc import Iterable

from apps.briefing.freshness import SWITCHED_OFF
from apps.briefing.types import SourceOutcome
from apps.mail.models import NOT_SYNCED_YET, Source
from apps.runs.models import Json, Run

NEVER_READ = {"status": "skipped", "reason": NOT_SYNCED_YET}


def planned_sources(sources: Iterable[Source]) -> list[Json]:
    """Returns the sources as a plan lists them. One that is switched off has its outcome already."""
    return [{"id": s.pk, "name": s.name, **({} if s.enabled else SWITCHED_OFF)} for s in sources]


def outcome_name(source: Json) -> str:
    return f"source:{source['id'] or 'named ' + source['name'][:150]}"


def with_outcomes(sources: list[Json], run: Run) -> list[Json]:
    outcomes = dict(run.checkpoints.filter(name__startswith="source:").values_list("name", "value"))
    return [s if "status" in s else s | (outcomes.get(outcome_name(s)) or NEVER_READ) for s in sources]


def as_outcome(source: Json) -> SourceOutcome:
    return SourceOutcome(
        name=source["name"],
        status=source["status"],
        reason=source["reason"],
        fault=source.get("fault", ""),
        notices=tuple(source.get("notices", ())),
    )
