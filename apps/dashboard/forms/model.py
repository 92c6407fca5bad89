"""Defines the forms that add or change a language model."""

import re
from itertools import count
from typing import Any

from django import forms

from apps.core.forms import ConflictCheck
from apps.dashboard.forms.inbox import SECRET
from apps.harness.models import API_BASE, LanguageModel
from apps.harness.ollama import USUAL_ADDRESS

LIMITS = ("context_tokens", "timeout_seconds")


class OllamaForm(forms.Form):
    address = forms.CharField(label="Ollama's address", initial=USUAL_ADDRESS, validators=[API_BASE])


def limit_field(name: str) -> forms.Field:
    """Returns an optional field with the bounds of the model's own."""
    column: Any = LanguageModel._meta.get_field(name)
    return forms.IntegerField(required=False, validators=column.validators, help_text=column.help_text)


class LanguageModelForm(ConflictCheck):
    litellm_id = forms.RegexField(
        r"\A\S+/\S+\Z",
        label="Model",
        max_length=200,
        strip=True,
        help_text="As provider/model. Start with openai/ for any OpenAI-compatible server.",
        error_messages={"invalid": "Write it as provider/model."},
    )
    address = forms.CharField(
        required=False, max_length=500, validators=[API_BASE], help_text="Empty means the provider's."
    )
    key = forms.CharField(
        label="API key", required=False, widget=SECRET, help_text="Stored encrypted, and never shown again."
    )
    alias = forms.CharField(label="Name", required=False, help_text="What the pages and commands call it.")
    secret_variable = forms.CharField(
        label="Variable that holds the key",
        required=False,
        help_text="In place of typing it, so that it is not stored.",
    )
    context_tokens = limit_field("context_tokens")
    timeout_seconds = limit_field("timeout_seconds")
    without_tools = forms.BooleanField(
        label="Offer it no tools",
        required=False,
        help_text="For a model that takes tools but uses them badly.",
    )
    rare = ("alias", "secret_variable", *LIMITS, "without_tools")
    watched = ("alias", "litellm_id", "api_base", "secret_variable", *LIMITS, "offer_tools")

    def __init__(self, data: Any = None, stored: LanguageModel | None = None) -> None:
        self.instance = row = stored or LanguageModel()
        initial = {name: getattr(row, name) for name in self.watched}
        initial |= {"address": row.api_base, "without_tools": not row.offer_tools}
        super().__init__(data, label_suffix="", initial=initial)
        if row.encrypted_secret:
            self.fields["key"].help_text = "Leave it empty to keep the present one."

    def clean(self) -> dict[str, Any] | None:
        super().clean()
        if not self.errors:
            self.model = self.drafted_model()
            try:
                self.model.full_clean()
            except forms.ValidationError as error:
                raise forms.ValidationError(error.messages) from None
        return self.cleaned_data

    def drafted_model(self) -> LanguageModel:
        """Returns the unsaved LanguageModel. Adding a model that is there already changes that one."""
        given = self.cleaned_data
        place = {"litellm_id": given["litellm_id"], "api_base": given["address"]}
        stored = LanguageModel.objects.filter(**{"pk": self.instance.pk} if self.instance.pk else place)
        model = stored.first() or LanguageModel(**place)
        has_moved = model.api_base != given["address"] or not given["litellm_id"].startswith(
            model.litellm_id.partition("/")[0]
        )
        if given["key"] or has_moved:  # A key goes to no server but the one that it was typed for.
            model.set_secret(given["key"])
        model.litellm_id, model.api_base = place.values()
        model.alias = given["alias"] or model.alias or free_alias(model.litellm_id)
        if self.instance.pk or given["key"] or given["secret_variable"]:
            model.secret_variable = "" if given["key"] else given["secret_variable"]
        if self.instance.pk or given["without_tools"]:
            model.offer_tools = not given["without_tools"]
        for name in LIMITS:
            setattr(model, name, given[name] or getattr(model, name))
        model.is_default = model.is_default or not self.instance.pk
        return model


def free_alias(litellm_id: str) -> str:
    wanted = re.sub(r"[^\w.:-]", "-", litellm_id.partition("/")[2])[:60]
    aliases = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
    return next(alias for alias in aliases if not LanguageModel.objects.filter(alias=alias).exists())
