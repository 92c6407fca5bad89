"""Defines the admin page that gives an agent its own LLM, and the inline that attaches a skill to one."""

from typing import Any

from django import forms
from django.contrib import admin

from apps.harness.agent import AGENTS
from apps.harness.models import AgentModel, AgentSkill
from apps.skills.models import Skill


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
