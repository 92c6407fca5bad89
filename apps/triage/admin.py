from django.contrib import admin

from apps.skills.admin import SkillAdmin
from apps.skills.models import Skill
from apps.triage.models import SenderRule, SourceSkill


@admin.register(SenderRule)
class SenderRuleAdmin(admin.ModelAdmin[SenderRule]):
    list_display = ["pattern", "match", "effect"]
    list_filter = ["effect", "match"]
    search_fields = ["pattern"]
    radio_fields = {"match": admin.VERTICAL, "effect": admin.VERTICAL}


class SourceSkillInline(admin.TabularInline[SourceSkill, Skill]):
    model = SourceSkill
    extra = 1


SkillAdmin.inlines.append(SourceSkillInline)
