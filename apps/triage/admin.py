from django.contrib import admin
from simple_history.admin import SimpleHistoryAdmin

from apps.skills.admin import SkillAdmin
from apps.skills.models import Skill
from apps.triage.models import SenderRule, SourceSkill


@admin.register(SenderRule)
class SenderRuleAdmin(SimpleHistoryAdmin):
    change_form_template = "admin/triage/rule_form.html"
    fieldsets = [
        (
            None,
            {
                "fields": ["match", "pattern", "effect"],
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


SkillAdmin.inlines.append(SourceSkillInline)
