"""Runs the health checks of sources, models, the broker and sandboxes, and says how to fix a failure."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from celery import current_app
from kombu.exceptions import OperationalError

from apps.core.errors import Problem
from apps.core.text import one_line
from apps.harness import llm
from apps.harness.agent import AGENTS
from apps.harness.destination import destination
from apps.harness.errors import ModelError
from apps.harness.models import LanguageModel
from apps.harness.selection import chosen_name, model_named
from apps.harness.workspace import STEP_WORKSPACES, Workspace
from apps.mail.connectors import connector_for
from apps.mail.models import Source
from apps.mail.sources import note_sign_in
from apps.runs.leases import live_workers
from apps.skills import shipped
from apps.skills.models import Skill
from apps.triage.trust.standing import standing_of


@dataclass(frozen=True)
class Finding:
    part: str
    ready: bool
    detail: str


def parts(model_seconds: float | None = None) -> Iterator[tuple[str, Callable[[], str]]]:
    """Yields each part's name, and a function that says how it stands or raises a Problem."""
    sources = list(Source.objects.filter(enabled=True))
    for source in sources:
        yield f"source {source}", partial(try_source, source)
    if not sources:
        yield "sources", no_sources_finding
    models = dict.fromkeys(filter(None, map(chosen_name, AGENTS)))
    for name in models:
        yield f"model {name}", partial(try_model, model_named(name), model_seconds)
    if not models:
        yield "model", lambda: "None is set up, so the built-in classifier sorts the mail."
    yield "broker", try_broker
    workspaces = {name: a.workspace for name, a in AGENTS.items() if a.workspace != Workspace()}
    for name, workspace in {**workspaces, **STEP_WORKSPACES}.items():
        yield f"sandbox of {name}", workspace.probe
    for skill in Skill.objects.all():
        if "newer" in (status := shipped.edit_status(skill)):
            yield f"skill {skill}", partial(str, f"It is {status}; see `nexo-mail skill diff {skill}`.")


def findings() -> Iterator[Finding]:
    return (attempt(name, try_it) for name, try_it in parts())


def attempt(part: str, try_it: Callable[[], str]) -> Finding:
    try:
        return Finding(part, True, try_it())
    except Problem as problem:
        return Finding(part, False, explained(problem))


def explained(problem: Problem) -> str:
    detail = problem.detail if isinstance(problem, ModelError) else ""
    return f"{problem} ({one_line(detail, 300)})" if detail else str(problem)


def no_sources_finding() -> str:
    raise Problem("There are none; add one with `nexo-mail source add`.")


def try_source(source: Source) -> str:
    if source.is_elsewhere:
        if not live_workers().filter(name=source.worker).exists():
            raise Problem(source.worker_is_down)
        return f"Its worker, {source.worker}, is running; `nexo-mail check` on that machine tries it."
    connector = connector_for(source)
    if reason := connector.unavailable():
        raise Problem(reason)
    reads = connector.probe()
    note_sign_in(source)
    return reads


def try_model(model: LanguageModel, seconds: float | None = None) -> str:
    timeout = min(model.timeout_seconds, seconds or model.timeout_seconds)
    llm.complete(model, [{"role": "user", "content": "Say OK."}], max_tokens=16, timeout=timeout)
    name = f"{model.litellm_id} at {model.api_base}" if model.api_base else model.litellm_id
    where = destination(model)
    note = f" It is set aside. {standing.reason}" if (standing := standing_of(model)).is_set_aside else ""
    return f"{name}. Your mail {f'is sent to {where}' if where else 'stays on this machine'}.{note}"


def try_broker() -> str:
    with current_app.connection_for_write(connect_timeout=5) as connection:
        try:
            connection.ensure_connection(max_retries=0)
            current_app.amqp.default_queue(connection.default_channel).declare()
        except (OperationalError, OSError) as error:
            raise Problem(f"It cannot be reached ({error}); start Redis, or check REDIS_URL.") from None
        return "Redis" if connection.transport.driver_type == "redis" else "embedded"
