from django.contrib import admin

from apps.triage.models import SenderRule


@admin.register(SenderRule)
class SenderRuleAdmin(admin.ModelAdmin[SenderRule]):
    list_display = ["pattern", "match", "effect"]
    list_filter = ["effect", "match"]
    search_fields = ["pattern"]
    radio_fields = {"match": admin.VERTICAL, "effect": admin.VERTICAL}
