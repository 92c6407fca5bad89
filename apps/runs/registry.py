"""Registers workflows and their steps by name.

Every app's `workflows` module is imported at start.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from apps.runs.models import Json, Run

Step = TypeVar("Step", bound=Callable[..., None])


@dataclass(frozen=True)
class Workflow:
    name: str
    function: Callable[[Any], Json]  # It takes a RunContext and returns the run's result.
    exclusive: bool = False  # At most one such run is active at a time.
    after_done: Callable[[Run], None] | None = None


WORKFLOWS: dict[str, Workflow] = {}
STEPS: dict[str, Callable[..., None]] = {}


def register(workflow: Workflow) -> None:
    WORKFLOWS[workflow.name] = workflow


def workflow(function: Callable[[Any], Json]) -> Callable[[Any], Json]:
    """Registers a function as a workflow, under its own name."""
    register(Workflow(function.__name__, function))
    return function


def step(function: Step) -> Step:
    """Lets a workflow spawn this function as a job. Stored jobs refer to it by its name."""
    if STEPS.setdefault(function.__name__, function) is not function:
        raise ValueError(f"Two steps are named {function.__name__}")
    return function
