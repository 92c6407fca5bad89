import os
import re
from typing import Any
from urllib.parse import quote
from zoneinfo import available_timezones

from django import forms
from django_celery_beat.models import PeriodicTask

from apps.core.errors import UsageProblem
from apps.core.models import Preferences
from apps.core.timetable import TRIAGE_TASK
from apps.harness.models import API_BASE, LanguageModel
from apps.harness.ollama import USUAL_ADDRESS
from apps.mail import sources
from apps.mail.connectors import connector_for, recognise
from apps.mail.connectors.files import FileConnector
from apps.mail.connectors.imap.account import Account
from apps.mail.connectors.imap.connector import typed_address
from apps.mail.connectors.imap.providers import PROVIDERS, provider_of
from apps.mail.models import Source

SECRET = forms.PasswordInput({"autocomplete": "new-password"})
FIELDS_OF = {
    "hey": [],
    "apple-mail": [],
    "files": [],
    "outlook": ["client_id", "tenant"],
    "proton": ["password", "ca_file", "accept_any_certificate"],
    "imap": ["server", "password", "ca_file", "accept_any_certificate"],
}


def guide_for(typed: str, provider: str) -> str:
    """Which instructions fit what the reader typed."""
    if address := typed_address(typed):
        if address.endswith("@hey.com"):
            return "hey"
        known = PROVIDERS.get(provider) or provider_of(address)
        return known.name if known else "imap"
    kind, target = recognise(typed)
    if kind == FileConnector.kind and "/" not in typed and not os.path.exists(target):  # noqa: PTH110 (never raises)
        raise UsageProblem("That is not an email address, such as you@example.com, or the path of any mail.")
    return kind


class InboxForm(forms.Form):
    server = forms.CharField(
        label="IMAP server", help_text="Such as imap.example.com, or with a port, imap.example.com:143."
    )
    password = forms.CharField(
        strip=False, widget=SECRET, help_text="Stored encrypted, and never shown again."
    )
    ca_file = forms.CharField(
        label="Certificate file",
        required=False,
        help_text="Only for a server with a certificate of its own making.",
    )
    accept_any_certificate = forms.BooleanField(
        required=False,
        help_text="Only for a server on this machine, if you do not have its certificate file.",
    )
    client_id = forms.CharField(label="Application (client) id")
    tenant = forms.CharField(
        required=False, help_text="Leave it empty unless your organisation gave you one."
    )

    def __init__(self, data: Any, typed: str, guide: str) -> None:
        super().__init__(data, label_suffix="")
        self.typed, self.guide = typed, guide
        wanted = [
            name for name in FIELDS_OF.get(guide, ["password"]) if name != "server" or "://" not in typed
        ]
        self.fields = {name: self.fields[name] for name in wanted}
        if "password" in wanted and guide in PROVIDERS and PROVIDERS[guide].app_passwords:
            self.fields["password"].label = "App password"

    def source(self) -> Source:
        """Unsaved."""
        kind, target = recognise(self.target())
        source = Source.objects.filter(kind=kind, target=target).first() or Source(kind=kind, target=target)
        source.name = source.name or sources.free_name(source)
        sources.change_settings(source, {k: v for k, v in self.cleaned_data.items() if k in sources.SETTINGS})
        if password := self.cleaned_data.get("password"):
            source.set_secret(password)
            source.secret_variable = ""
        connector_for(source).validate()
        return source

    def target(self) -> str:
        address = typed_address(self.typed)
        if not address:
            return self.typed
        if self.guide in PROVIDERS:
            return Account.from_address(address, PROVIDERS[self.guide]).url
        if self.guide == "hey":
            return "hey"
        scheme, _, server = self.cleaned_data["server"].lower().rpartition("://")
        scheme = scheme or ("imap" if server.endswith(":143") else "imaps")
        return f"{scheme}://{quote(address, safe='@+')}@{server}"


class OllamaForm(forms.Form):
    address = forms.CharField(label="Ollama's address", initial=USUAL_ADDRESS, validators=[API_BASE])


class ModelForm(forms.Form):
    litellm_id = forms.RegexField(
        r"\A\S+/\S+\Z",
        label="Model",
        max_length=200,
        help_text="As provider/model. Start with openai/ for any OpenAI-compatible server.",
        error_messages={"invalid": "Write it as provider/model."},
    )
    address = forms.CharField(
        required=False, max_length=500, validators=[API_BASE], help_text="Empty means the provider's."
    )
    key = forms.CharField(
        label="API key", required=False, widget=SECRET, help_text="Stored encrypted, and never shown again."
    )

    def model(self) -> LanguageModel:
        """Unsaved."""
        litellm_id = self.cleaned_data["litellm_id"]
        alias = re.sub(r"[^\w.:-]", "-", litellm_id.partition("/")[2])[:64]
        model = LanguageModel.objects.filter(alias=alias).first() or LanguageModel(alias=alias)
        model.litellm_id, model.api_base, model.is_default = litellm_id, self.cleaned_data["address"], True
        model.set_secret(self.cleaned_data["key"])
        return model


def schedules() -> list[tuple[str, str]]:
    """Adding an inbox leads through this step again, which must not undo a schedule of the reader's own."""
    hourly = {"enabled": True, "interval__every": 1, "interval__period": "hours"}
    is_hourly = PeriodicTask.objects.filter(task=TRIAGE_TASK, **hourly).exists()
    return [
        *([] if is_hourly else [("", "As before")]),
        ("hourly", "Every hour"),
        *((f"{hour:02}:00", f"Once a day, at {hour}:00") for hour in range(5, 10)),
        ("never", "Only when I ask"),
    ]


class ReaderForm(forms.ModelForm[Preferences]):
    time_zone = forms.ChoiceField(choices=lambda: [(name, name) for name in sorted(available_timezones())])
    schedule = forms.ChoiceField(label="Check for mail", choices=schedules, required=False)

    class Meta:
        model = Preferences
        fields = ["addresses", "time_zone", "currency", "interests"]
        widgets = {name: forms.Textarea({"rows": 3}) for name in ("addresses", "interests")}
