"""Serves the pages that add, choose, change and remove LLMs, and show whether each is trusted."""

from functools import partial

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from apps.core.errors import Problem
from apps.core.models import Preferences
from apps.dashboard.connection_tests import LIMIT_SECONDS
from apps.dashboard.forms.model import LanguageModelForm, OllamaForm
from apps.dashboard.roles import owner_only
from apps.dashboard.views.connection_progress import outcome, test_connection
from apps.harness import ollama
from apps.harness.destination import destination
from apps.harness.models import AgentModel, LanguageModel
from apps.harness.selection import chosen_model, model_named, variable
from apps.mail.models import Source
from apps.operations import health
from apps.pipeline.starting import apply_settings, ensure_usable, is_setting_up, start_trial, trials_under_way
from apps.runs.models import Json
from apps.triage.agent.backlog import queue_again
from apps.triage.agent.definition import SOURCE_AGENT
from apps.triage.trust import standing
from apps.triage.trust.report import TrustReport


def known_models() -> list[LanguageModel]:
    """Returns the stored models, and the one that a variable names."""
    in_use = chosen_model(SOURCE_AGENT.name)
    models = [model_named(alias) for alias in LanguageModel.objects.values_list("alias", flat=True)]
    return [*models, in_use] if in_use and not in_use.pk else models


def standings() -> Json:
    return {
        "reports": list(map(TrustReport.of, known_models())),
        "in_use": chosen_model(SOURCE_AGENT.name),
        "on_trial": trials_under_way(),
        "is_set_by_variable": bool(variable("NEXO_MAIL_MODEL")),
        "is_setting_up": is_setting_up(),
    }


@owner_only
def pick(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return test_and_save(request, LanguageModelForm(request.POST))
    if request.headers.get("HX-Request"):
        return render(request, "dashboard/setup/standings.html", standings())
    forms = {"ollama": OllamaForm(auto_id="ollama_%s", label_suffix=""), "form": LanguageModelForm()}
    return render(request, "dashboard/setup/model.html", forms | standings())


@owner_only
def change(request: HttpRequest, model_id: int) -> HttpResponse:
    model = get_object_or_404(LanguageModel, pk=model_id)
    if request.method == "POST":
        return test_and_save(request, LanguageModelForm(request.POST, model))
    return render(
        request, "dashboard/settings/model.html", {"form": LanguageModelForm(None, model), "model": model}
    )


def test_and_save(request: HttpRequest, form: LanguageModelForm) -> HttpResponse:
    if not form.is_valid():
        return outcome(request, {} if "where" in request.POST else {"form": form})
    if "where" in request.POST:
        return outcome(request, {"destination": destination(form.model), "says_where": True})
    then = report if "test" in request.POST else partial(save, model=form.model)
    return test_connection(request, partial(health.try_model, form.model, LIMIT_SECONDS), then)


def report(request: HttpRequest, detail: str) -> HttpResponse:
    return outcome(request, {"ready": f"It answers: {detail}"})


def save(request: HttpRequest, detail: str, *, model: LanguageModel) -> HttpResponse:
    if LanguageModel.objects.filter(alias=model.alias).exclude(pk=model.pk).exists():
        raise Problem("The models were changed meanwhile; open this page again.")
    with transaction.atomic():
        before = LanguageModel.objects.filter(pk=model.pk).first()
        model.save()
        if before:
            standing.follow_edit(before, model)
    use_model(model_named(model.alias))
    messages.success(request, f"Saved {model}: {detail}")
    return HttpResponseClientRedirect(reverse("setup_model"))


def use_model(model: LanguageModel) -> None:
    if standing.standing_of(model).state == standing.State.UNTRIED:
        Preferences.note_change()
        start_trial(model)  # A triage follows it.
    elif not is_setting_up():
        apply_settings()


@require_POST
@owner_only
def act(request: HttpRequest) -> HttpResponse:
    """Carries out a button beside a model, or the choice of none."""
    action, known = request.POST.get("do"), {model.alias: model for model in known_models()}
    model = known.get(request.POST.get("model", ""))
    try:
        if action == "none":
            with transaction.atomic():
                LanguageModel.objects.update(is_default=False)
                AgentModel.objects.all().delete()
            if is_setting_up():
                return redirect("setup_reader")
            apply_settings()
        elif model:
            act_on(model, action)
        else:
            raise Problem("That model has been removed.")
    except Problem as problem:
        messages.warning(request, str(problem))
    return redirect("setup_model")


def act_on(model: LanguageModel, action: str | None) -> None:
    if action == "try":
        start_trial(model)
        return
    if action in ("use", "trust") and model.pk:
        stored = LanguageModel.objects.get(pk=model.pk)
        stored.is_default = True
        stored.save()
    if action == "trust":
        standing.trust_regardless(model)
    elif action == "judge-again":
        ensure_usable(model.alias)
        queue_again(
            Preferences.load().window(timezone.now()), list(Source.objects.values_list("pk", flat=True))
        )
    use_model(model)


@owner_only
def remove(request: HttpRequest, model_id: int) -> HttpResponse:
    model = get_object_or_404(LanguageModel, pk=model_id)
    if request.method != "POST":
        has_twin = LanguageModel.objects.filter(**standing.key_of(model)).exclude(pk=model.pk).exists()
        verdicts = 0 if has_twin else standing.judgments_by(model).count()
        return render(request, "dashboard/settings/remove_model.html", {"model": model, "verdicts": verdicts})
    model.delete()
    apply_settings()
    messages.success(request, f"Removed {model}.")
    return redirect("setup_model")


@require_POST
@owner_only
def ollama_models(request: HttpRequest) -> HttpResponse:
    form = OllamaForm(request.POST)
    if not form.is_valid():
        return outcome(request, {"form": form})
    address = form.cleaned_data["address"]

    def listing(request: HttpRequest, offered: dict[str, bool]) -> HttpResponse:
        choices = {
            name: "Ollama's cloud"
            if is_remote
            else destination(LanguageModel(litellm_id=f"ollama_chat/{name}", api_base=address))
            for name, is_remote in offered.items()
        }
        return render(request, "dashboard/setup/ollama.html", {"choices": choices, "address": address})

    return test_connection(request, partial(ollama.offered_by, address), listing)
