"""Starts and resumes triages and model trials, for the commands, the pages and the schedule."""

from datetime import date, datetime

from django.db import transaction
from django.utils import timezone

from apps.briefing.narration.definition import SYNTHESIS_AGENT
from apps.core.errors import UsageProblem
from apps.core.models import Preferences
from apps.core.triage_schedule import TRIAGE
from apps.harness.models import LanguageModel
from apps.harness.selection import chosen_name, model_named
from apps.mail.models import Source
from apps.pipeline.outcomes import planned_sources
from apps.pipeline.plan import Plan
from apps.runs import lifecycle
from apps.runs.models import ACTIVE, Json, Run
from apps.triage.agent.backlog import queue_again
from apps.triage.agent.definition import SOURCE_AGENT
from apps.triage.trust.standing import standing_of

TRIAL = "try_model"  # This is the workflow's name.


def choose_models(requested: str | None) -> tuple[dict[str, str | None], str]:
    """Returns each agent's model, and the litellm id to show on the run."""
    names = {agent.name: chosen_name(agent.name, requested) for agent in (SOURCE_AGENT, SYNTHESIS_AGENT)}
    ids = [model_named(name).litellm_id for name in names.values() if name]
    return names, next(iter(ids), "")


def start_triage(
    sources: list[Json],
    trigger: str,
    *,
    inline: bool = False,
    now: datetime | None = None,
    since: date | None = None,
    model: str | None = None,
    judge_again: bool = False,
) -> Run:
    preferences = Preferences.load()
    window = preferences.window(now or timezone.now(), since)
    if window.since > window.until:
        raise UsageProblem(f"--since {since} is after the run's clock; choose an earlier day.")
    models, model_id = choose_models(model)
    plan = Plan(window, bool(now), sources, models, None if inline else preferences.model_minutes, trigger)
    if judge_again:
        ensure_usable(models[SOURCE_AGENT.name])
    with transaction.atomic():
        run = lifecycle.start(TRIAGE, plan.payload(), model=model_id, inline=inline)
        if judge_again:
            queue_again(window, plan.source_ids)
    return run


def ensure_usable(name: str | None) -> None:
    if not name:
        raise UsageProblem("Only a model can judge your mail again; add one with `nexo-mail model add`.")
    if standing_of(model_named(name)).is_set_aside:
        raise UsageProblem(
            f"The model {name} is set aside; `nexo-mail model try {name}` tries it again, "
            f"and `nexo-mail model trust {name}` uses it anyway."
        )


def start_in_background(trigger: str, since: date | None = None) -> Run | None:
    """Queues a triage, and returns its run or the one that is active already.

    It returns None if there is no source.
    """
    sources = planned_sources(Source.objects.all())
    try:
        return start_triage(sources, trigger, since=since) if sources else None
    except lifecycle.AlreadyActive:
        return active_triage()


def apply_settings() -> None:
    """Starts a triage with what the reader has just saved. If one is active, another follows it."""
    Preferences.note_change()
    start_in_background("settings")


def is_setting_up() -> bool:
    """Tells whether the reader has yet to give their time zone, which a first triage should wait for."""
    return not (Preferences.load().time_zone or Run.objects.filter(workflow=TRIAGE).exists())


def start_trial(model: LanguageModel, *, inline: bool = False) -> Run:
    return lifecycle.start(TRIAL, {"model": model.alias}, model=model.litellm_id, inline=inline)


def trials_under_way() -> set[str]:
    """Returns the litellm ids of the models that are on trial."""
    return set(Run.objects.filter(workflow=TRIAL, status__in=ACTIVE).values_list("model", flat=True))


def resume_run(run: Run, model: str | None, *, inline: bool = False) -> Run:
    if not model:
        return lifecycle.resume(run, inline=inline)
    models, model_id = choose_models(model)
    choice: Json = {"models": models} if run.workflow == TRIAGE else {"model": model}
    return lifecycle.resume(run, inline=inline, payload={**run.payload, **choice}, model=model_id)


def active_triage() -> Run | None:
    return Run.objects.filter(workflow=TRIAGE, status__in=ACTIVE).first()
