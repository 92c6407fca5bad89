"""Previews how a sender rule or a skill would sort stored mail, for its page in the Django admin.

Previews show mail, so editors get none.
"""

import json
from typing import Any

from django.forms import ModelForm, modelform_factory
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from apps.dashboard.roles import reader_only
from apps.harness.selection import chosen_name, model_named
from apps.runs import lifecycle
from apps.runs.models import Run
from apps.skills.admin import SkillForm
from apps.skills.models import Skill
from apps.triage.admin import posted_uses
from apps.triage.agent.definition import SOURCE_AGENT
from apps.triage.models import SenderRule
from apps.triage.verdicts import moved_by
from apps.triage.workflows import TRIAL, try_skill

MOVES_SHOWN = 50
SKILL_FIELDS = ["description", "instructions", "categories", "references"]


def faults(request: HttpRequest, form: "ModelForm[Any]") -> HttpResponse:
    lines = [
        f"{field.capitalize().replace('__all__', 'Form')}: {' '.join(map(str, errors))}"
        for field, errors in form.errors.items()
    ]
    return render(request, "admin/preview.html", {"faults": lines})


@require_POST
@reader_only
def rule(request: HttpRequest, rule_id: int) -> HttpResponse:
    stored = SenderRule.objects.filter(pk=rule_id).first()
    form = modelform_factory(SenderRule, fields=["match", "pattern", "effect"])(request.POST, instance=stored)
    if not form.is_valid():
        return faults(request, form)
    moves = [
        (verdict.message.sender, verdict.message.subject, before, verdict.bucket)
        for verdict, before in moved_by(form.instance)
    ]
    return render(request, "admin/preview.html", {"moves": moves[:MOVES_SHOWN], "count": len(moves)})


@require_POST
@reader_only
def skill(request: HttpRequest, skill_id: int) -> HttpResponse:
    stored = Skill.objects.filter(pk=skill_id).first()
    fields = SKILL_FIELDS if stored else ["name", *SKILL_FIELDS]
    form = modelform_factory(Skill, form=SkillForm, fields=fields)(request.POST, instance=stored)
    if not form.is_valid():
        return faults(request, form)
    if not (model := chosen_name(SOURCE_AGENT.name)):
        return render(
            request, "admin/preview.html", {"faults": ["Only a model follows skills; add one first."]}
        )
    draft = {name: getattr(form.instance, name) for name in ["name", *SKILL_FIELDS]}
    agents, inboxes = posted_uses(request.POST)
    is_for_all = draft["name"] in SOURCE_AGENT.skills or SOURCE_AGENT.name in agents
    if not (is_for_all or inboxes):
        unused = "No triage sorts mail with this skill. Choose an inbox for it, or all of them."
        return render(request, "admin/preview.html", {"faults": [unused]})
    sources = None if is_for_all else [int(pk) for pk in inboxes if pk.isdecimal() and len(pk) < 10]
    payload = {"skill": draft, "model": model, "sources": sources}
    run = lifecycle.start(try_skill.__name__, payload, model=model_named(model).litellm_id)
    return render(request, "admin/preview.html", {"run": run})


@reader_only
def trial(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    rows = run.artifacts.filter(name=TRIAL).first()
    return render(request, "admin/preview.html", {"run": run, "rows": rows and json.loads(rows.content)})
