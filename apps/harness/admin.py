from typing import Any

from django import forms
from django.contrib import admin

from apps.core.admin import SecretForm
from apps.harness.agent import AGENTS
from apps.harness.models import AgentModel, AgentSkill, LanguageModel
from apps.skills.admin import SkillAdmin
from apps.skills.models import Skill


class LanguageModelForm(SecretForm):
    secret_label = "API key"


@admin.register(LanguageModel)
class LanguageModelAdmin(admin.ModelAdmin[LanguageModel]):
    form = LanguageModelForm
    list_display = ["alias", "litellm_id", "api_base", "is_default"]
    fieldsets = [
        (
            None,
            {"fields": ["alias", "litellm_id", "api_base", "new_secret", "secret_variable", "is_default"]},
        ),
        ("Limits", {"fields": ["context_tokens", "timeout_seconds", "offer_tools"]}),
    ]


class AgentForm(forms.ModelForm[Any]):
    agent = forms.ChoiceField(choices=lambda: [("", "---------"), *((name, name) for name in AGENTS)])


@admin.register(AgentModel)
class AgentModelAdmin(admin.ModelAdmin[AgentModel]):
    form = AgentForm
    list_display = ["agent", "model"]


class AgentSkillInline(admin.StackedInline[AgentSkill, Skill]):
    model = AgentSkill
    form = AgentForm
    extra = 1


SkillAdmin.inlines.append(AgentSkillInline)
