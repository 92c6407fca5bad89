"""Tries each part for real, and says why it is not ready and what to do."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from celery import current_app
from kombu.exceptions import OperationalError

from apps.core.errors import Problem
from apps.core.text import one_line
from apps.harness import llm
from apps.harness.agent import AGENTS
from apps.harness.errors import ModelError
from apps.harness.models import LanguageModel
from apps.harness.ollama import destination
from apps.harness.selection import chosen_name, model_named
from apps.harness.workspace import STEP_WORKSPACES, Workspace
from apps.mail.connectors import connector_for
from apps.mail.models import Source
from apps.mail.sources import note_sign_in
from apps.runs.leases import live_workers
from apps.skills import shipped
from apps.skills.models import Skill


@dataclass(frozen=True)
class Finding:
    part: str
    ready: bool
    detail: str


def findings() -> Iterator[Finding]:
    sources = list(Source.objects.filter(enabled=True))
    for source in sources:
        yield attempt(f"source {source}", partial(try_source, source))
    if not sources:
        yield Finding("sources", False, "There are none; add one with `nexo-mail source add`.")
    models = dict.fromkeys(filter(None, map(chosen_name, AGENTS)))
    for name in models:
        yield attempt(f"model {name}", partial(try_model, model_named(name)))
    if not models:
        yield Finding("model", True, "None is set up, so the built-in classifier sorts the mail.")
    yield attempt("broker", try_broker)
    workspaces = {name: a.workspace for name, a in AGENTS.items() if a.workspace != Workspace()}
    for name, workspace in {**workspaces, **STEP_WORKSPACES}.items():
        yield attempt(f"sandbox of {name}", workspace.probe)
    for skill in Skill.objects.all():
        if "newer" in (standing := shipped.standing(skill)):
            yield Finding(f"skill {skill}", True, f"It is {standing}; see `nexo-mail skill diff {skill}`.")


def attempt(part: str, try_it: Callable[[], str]) -> Finding:
    try:
        return Finding(part, True, try_it())
    except ModelError as error:
        return Finding(
            part, False, f"{error} ({one_line(error.detail, 300)})" if error.detail else str(error)
        )
    except Problem as problem:
        return Finding(part, False, str(problem))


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


def try_model(model: LanguageModel) -> str:
    llm.complete(
        model, [{"role": "user", "content": "Say OK."}], max_tokens=16, timeout=model.timeout_seconds
    )
    name = f"{model.litellm_id} at {model.api_base}" if model.api_base else model.litellm_id
    where = destination(model)
    return f"{name}. Your mail {f'is sent to {where}' if where else 'stays on this machine'}."


def try_broker() -> str:
    with current_app.connection_for_write(connect_timeout=5) as connection:
        try:
            connection.ensure_connection(max_retries=0)
            current_app.amqp.default_queue(connection.default_channel).declare()
        except (OperationalError, OSError) as error:
            raise Problem(f"It cannot be reached ({error}); start Redis, or check REDIS_URL.") from None
        return "Redis" if connection.transport.driver_type == "redis" else "embedded"
