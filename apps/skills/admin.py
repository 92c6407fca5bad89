"""Defines the base admin for editing and resetting a skill, which `triage/admin.py` extends and registers."""

from collections.abc import Collection
from itertools import count
from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.http import HttpRequest
from django.utils.html import format_html
from simple_history.admin import SimpleHistoryAdmin

from apps.core.forms import ConflictCheck
from apps.skills import shipped
from apps.skills.models import Skill


class ReferencesWidget(forms.Widget):
    """Shows a name and a text for each reference, and an empty pair for another."""

    template_name = "admin/skills/references.html"

    def format_value(self, value: Any) -> Any:
        return [*sorted((value or {}).items()), ("", "")]

    def value_from_datadict(self, data: Any, files: Any, name: str) -> dict[str, str]:
        pairs = zip(data.getlist(f"{name}-name"), data.getlist(f"{name}-text"), strict=False)
        references: dict[str, str] = {}
        for typed, text in pairs:
            if text.strip():
                references[free_name(typed.strip(), references)] = text
        return references

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return f"{name}-name" not in data


def free_name(typed: str, taken: Collection[str]) -> str:
    """Numbers a name that is taken, so that no reference replaces another."""
    stem, extension = (typed if typed.endswith((".md", ".txt")) else f"{typed or 'notes'}.md").rsplit(".", 1)
    names = (f"{stem}-{number}.{extension}" if number > 1 else f"{stem}.{extension}" for number in count(1))
    return next(name for name in names if name not in taken)


class SkillForm(ConflictCheck, forms.ModelForm[Skill]):
    watched = ("description", "instructions", "categories", "references", "compatibility")
    references = forms.Field(
        widget=ReferencesWidget,
        required=False,
        help_text="Further guidance, which the model opens only when it needs it. Empty a text to remove it.",
    )

    class Meta:
        widgets = {
            "description": forms.Textarea({"rows": 2, "class": "vLargeTextField"}),
            "instructions": forms.Textarea({"rows": 22, "class": "vLargeTextField"}),
            "categories": forms.Textarea({"rows": 3, "class": "vLargeTextField"}),
        }


class SkillAdmin(SimpleHistoryAdmin):
    form = SkillForm
    change_form_template = "admin/skills/change_form.html"
    list_display = ["name", "description", "standing"]
    search_fields = ["name", "description", "instructions"]

    def get_fields(self, request: HttpRequest, obj: Skill | None = None) -> list[str]:
        editable = ["name", "description", "instructions", "categories", "references", "compatibility"]
        return list(dict.fromkeys([*editable, *self.get_readonly_fields(request, obj), "opened_as"]))

    def get_readonly_fields(self, request: HttpRequest, obj: Skill | None = None) -> list[str]:
        if not obj:
            return []
        is_edited = shipped.edit_status(obj).startswith("edited")
        return ["name", *["packaged"] * bool(obj.files), "standing", *["difference"] * is_edited]

    def has_delete_permission(self, request: HttpRequest, obj: models.Model | None = None) -> bool:
        is_shipped = isinstance(obj, Skill) and shipped.shipped_skill(obj.name)
        return not is_shipped and super().has_delete_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: Skill, form: SkillForm, change: bool) -> None:
        if stored := Skill.objects.filter(pk=obj.pk).first():
            shipped.keep_in_history(stored)
        if "_reset" in request.POST and shipped.shipped_skill(obj.name):
            shipped.reset(obj)
        else:
            super().save_model(request, obj, form, change)

    @admin.display(description="It is")
    def standing(self, skill: Skill) -> str:
        return shipped.edit_status(skill)

    @admin.display(description="Scripts and assets")
    def packaged(self, skill: Skill) -> str:
        return f"{', '.join(sorted(skill.files))}. To change them, export the skill and import it again."

    @admin.display(description="What a reset would change")
    def difference(self, skill: Skill) -> str:
        return format_html("<pre>{}</pre>", shipped.difference(skill))
