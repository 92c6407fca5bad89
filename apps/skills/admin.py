from django.contrib import admin

from apps.core.admin import FixedRowsAdmin
from apps.skills.models import Skill


@admin.register(Skill)
class SkillAdmin(FixedRowsAdmin):
    list_display = ["name", "description", "edited"]
    fields = ["name", "description", "instructions"]
    readonly_fields = ["name"]

    @admin.display(boolean=True)
    def edited(self, skill: Skill) -> bool:
        return not skill.is_as_shipped
