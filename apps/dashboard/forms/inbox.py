"""Defines the form that adds or changes an inbox, and picks the provider's set-up instructions."""

import os
from typing import Any
from urllib.parse import quote

from django import forms

from apps.core.errors import Problem, UsageProblem
from apps.core.forms import ConflictCheck
from apps.mail import sources
from apps.mail.connectors import connector_for, recognise
from apps.mail.connectors.files import FileConnector
from apps.mail.connectors.imap.account import Account
from apps.mail.connectors.imap.connector import ImapConnector, typed_address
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
RARE_FIELDS_OF = {
    "hey": ["folders", "accounts"],
    "apple-mail": ["accounts", "skipped_accounts"],
    "files": [],
    "outlook": ["folders"],
}


def guide_for(typed: str, provider: str) -> str:
    """Returns the name of the instructions that fit what the reader typed."""
    if address := typed_address(typed):
        if address.endswith("@hey.com"):
            return "hey"
        known = PROVIDERS.get(provider) or provider_of(address)
        return known.name if known else "imap"
    kind, target = recognise(typed)
    if kind == FileConnector.kind and "/" not in typed and not os.path.exists(target):  # noqa: PTH110 (never raises)
        raise UsageProblem("That is not an email address, such as you@example.com, or the path of any mail.")
    return kind


def guide_of(source: Source) -> str:
    if not isinstance(connector := connector_for(source), ImapConnector):
        return source.kind
    provider = connector.account.provider
    return "outlook" if connector.uses_oauth else provider.name if provider else "imap"


class LinesField(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return (super().to_python(value) or "").splitlines()


class InboxForm(ConflictCheck):
    enabled = forms.BooleanField(
        label="Read this inbox", required=False, help_text="Switched off, it keeps its stored mail."
    )
    server = forms.CharField(
        label="IMAP server", help_text="Such as imap.example.com, or with a port, imap.example.com:143."
    )
    password = forms.CharField(
        required=False, strip=False, widget=SECRET, help_text="Stored encrypted, and never shown again."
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
    name = forms.CharField(required=False, max_length=200, help_text="What the briefing calls it.")
    target = forms.CharField(
        label="Where it is", max_length=2000, help_text="Its server's address, or its path."
    )
    folders = LinesField(
        label="Folders or boxes",
        required=False,
        help_text="One a line. Empty means the inbox, Sent and the archive, or HEY's usual boxes.",
    )
    accounts = LinesField(required=False, help_text="One a line. Empty means all.")
    skipped_accounts = LinesField(required=False, help_text="Such as one that is connected directly.")
    secret_variable = forms.CharField(
        label="Variable that holds the secret",
        required=False,
        max_length=200,
        help_text="In place of typing it, so that it is not stored.",
    )
    worker = forms.SlugField(
        required=False, max_length=64, help_text="With several machines, the one that has this inbox."
    )
    watched = ("name", "target", "options", "enabled", "worker", "secret_variable")

    def __init__(self, data: Any, typed: str, guide: str, stored: Source | None = None) -> None:
        self.typed, self.guide, self.instance = typed, guide, stored or Source()
        initial = {name: getattr(self.instance, name) for name in self.watched} | self.instance.options
        super().__init__(data, label_suffix="", initial=initial)
        usual = [
            name for name in FIELDS_OF.get(guide, ["password"]) if name != "server" or "://" not in typed
        ]
        self.rare = ["name", *RARE_FIELDS_OF.get(guide, ["folders", "secret_variable"]), "worker"]
        if stored:
            usual, self.rare = ["enabled", *usual], [*self.rare, "target"]
            self.fields["password"].help_text = "Leave it empty to keep the present one."
        if guide in PROVIDERS and PROVIDERS[guide].app_passwords:
            self.fields["password"].label = "App password"
        self.fields = {name: self.fields[name] for name in [*usual, *self.rare, "opened_as"]}

    def clean(self) -> dict[str, Any] | None:
        super().clean()
        if not self.errors:
            try:
                self.source = self.drafted_source()
            except Problem as problem:
                raise forms.ValidationError(str(problem)) from None
        return self.cleaned_data

    def drafted_source(self) -> Source:
        """Returns the unsaved Source. Adding an inbox that is there already renews its sign-in."""
        given, (kind, target) = self.cleaned_data, recognise(self.typed_target())
        stored = Source.objects.filter(**{"pk": self.instance.pk} if self.instance.pk else {"target": target})
        source = stored.first() or Source(kind=kind)
        if kind != source.kind:
            raise UsageProblem("That is another kind of inbox; add it as a new one.")
        if not self.instance.pk:
            given = {name: value for name, value in given.items() if value or name not in self.rare}
        elif target != source.target:
            source.set_secret("")  # A password goes to no server but the one that it was typed for.
        source.target, source.enabled = target, given.get("enabled", True)
        source.worker = given.get("worker", source.worker).lower()
        source.secret_variable = given.get("secret_variable", source.secret_variable)
        source.name = given.get("name") or source.name or sources.free_name(source)
        if Source.objects.filter(name=source.name).exclude(pk=source.pk).exists():
            raise UsageProblem("Another inbox has that name; choose a different one.")
        sources.change_settings(source, {name: given[name] for name in sources.SETTINGS.intersection(given)})
        if given.get("password"):
            source.set_secret(given["password"])
            source.secret_variable = ""
        if is_testable(source):
            if "password" in self.fields and not (source.encrypted_secret or source.secret_variable):
                raise UsageProblem(f"Type its {str(self['password'].label).lower()}.")
            connector_for(source).validate()
        return source

    def typed_target(self) -> str:
        typed = self.cleaned_data.get("target", self.typed)
        if not (address := typed_address(typed)):
            return str(typed)
        if self.guide in PROVIDERS:
            return Account.from_address(address, PROVIDERS[self.guide]).url
        if self.guide == "hey":
            return "hey"
        if "server" not in self.cleaned_data:
            return address
        scheme, _, server = self.cleaned_data["server"].lower().rpartition("://")
        scheme = scheme or ("imap" if server.endswith(":143") else "imaps")
        return f"{scheme}://{quote(address, safe='@+')}@{server}"


def is_testable(source: Source) -> bool:
    """Tells whether the inbox is switched on and read from this machine.

    Others are saved untested, so an inbox that has stopped working can always be switched off.
    """
    return source.enabled and not source.is_elsewhere
