"""Registers sender rules and skills in the admin, with where each skill is used."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest
from simple_history.admin import SimpleHistoryAdmin

from apps.core.forms import ConflictCheck
from apps.harness.admin import AgentSkillInline
from apps.harness.agent import AGENTS
from apps.harness.models import AgentSkill
from apps.skills.admin import SkillAdmin, SkillForm
from apps.skills.models import Skill
from apps.triage.agent.definition import SOURCE_AGENT
from apps.triage.models import SenderRule, SourceSkill

JOBS = {
    "source": "sorting the mail of every inbox",
    "synthesis": "writing the briefing",
    "assistant": "answering your questions",
}
UNUSED = "Nothing uses it yet"


class SenderRuleForm(ConflictCheck, forms.ModelForm[SenderRule]):
    watched = ("match", "pattern", "effect", "financial", "currency")


@admin.register(SenderRule)
class SenderRuleAdmin(SimpleHistoryAdmin):
    form = SenderRuleForm
    change_form_template = "admin/triage/rule_form.html"
    fieldsets = [
        (
            None,
            {
                "fields": ["match", "pattern", "effect", "opened_as"],
                "description": "A rule applies at once to all stored mail. Deleting it puts that mail back.",
            },
        ),
        ("Money", {"fields": ["financial", "currency"]}),
    ]
    list_display = ["pattern", "match", "effect", "financial", "currency"]
    list_filter = ["effect", "match"]
    search_fields = ["pattern"]
    radio_fields = {"match": admin.VERTICAL, "effect": admin.VERTICAL}


class SourceSkillInline(admin.StackedInline[SourceSkill, Skill]):
    model = SourceSkill
    extra = 1


def chosen_below(data: Any, inline: str, field: str) -> list[str]:
    """Returns what one of a skill's inlines names in a posted form, without the rows that it deletes."""
    rows = (
        name.removesuffix(field) for name in data if name.startswith(inline) and name.endswith(f"-{field}")
    )
    return [data[row + field] for row in rows if data[row + field] and f"{row}DELETE" not in data]


def posted_uses(data: Any) -> tuple[list[str], list[str]]:
    """Returns the agents and the ids of the inboxes that a posted form gives its skill to."""
    agents = [*chosen_below(data, "agentskill_set", "agent"), *JOBS.keys() & {data.get("used_for")}]
    return agents, chosen_below(data, "sourceskill_set", "source")


class NewSkillForm(SkillForm):
    used_for = forms.ChoiceField(
        label="Use it for",
        required=False,
        widget=forms.RadioSelect,
        choices=[
            *((agent, job.capitalize()) for agent, job in JOBS.items()),
            ("below", "Only the inboxes that I choose below, or nothing yet"),
        ],
    )

    def clean_used_for(self) -> str:
        if not (self.cleaned_data["used_for"] or any(posted_uses(self.data))):
            raise forms.ValidationError("Choose what it is for. No model reads a skill until you do.")
        return str(self.cleaned_data["used_for"])


@admin.register(Skill)
class UsedSkillAdmin(SkillAdmin):
    inlines = [SourceSkillInline, AgentSkillInline]
    list_display = ["name", "description", "used_for_now", "standing"]

    def get_form(
        self, request: HttpRequest, obj: Skill | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        return super().get_form(request, obj, change, **{"form": SkillForm if obj else NewSkillForm} | kwargs)

    def get_fields(self, request: HttpRequest, obj: Skill | None = None) -> list[str]:
        name, *rest = (field for field in super().get_fields(request, obj) if field != "used_for_now")
        return [name, "used_for_now" if obj else "used_for", *rest]

    def get_readonly_fields(self, request: HttpRequest, obj: Skill | None = None) -> list[str]:
        return [*super().get_readonly_fields(request, obj), *["used_for_now"] * bool(obj)]

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if (agent := form.cleaned_data.get("used_for")) in JOBS:
            AgentSkill.objects.get_or_create(agent=agent, skill=form.instance)
        if self.used_for_now(form.instance) == UNUSED:
            messages.warning(
                request, f"Nothing uses {form.instance} yet. Give it an inbox or an agent on its page."
            )
        elif form.instance.name in SOURCE_AGENT.skills or any(posted_uses(request.POST)):
            messages.info(
                request, "It applies to new mail. Settings, Models can have earlier mail judged again."
            )

    @admin.display(description="Used for")
    def used_for_now(self, skill: Skill) -> str:
        attached = skill.agentskill_set.values_list("agent", flat=True)
        agents = [name for name, agent in AGENTS.items() if skill.name in agent.skills or name in attached]
        uses = [JOBS.get(name, f"the agent {name}") for name in agents]
        uses += [f"sorting the mail of {each.source}" for each in skill.sourceskill_set.all()]
        uses += ["drawing dashboard.html"] * (skill.name == "dashboard-designer")
        text = "; ".join(uses)
        return text[:1].upper() + text[1:] or UNUSED
