"""Chooses the model that an agent uses, and its address and key."""

import os

from django.core.exceptions import ValidationError

from apps.core.errors import UsageProblem
from apps.harness.models import API_BASE, AgentModel, LanguageModel


def chosen_name(agent: str = "", requested: str | None = None) -> str | None:
    """Returns the alias or litellm id of the model to use.

    The one asked for comes first, then NEXO_MAIL_MODEL, the agent's own, and the default.
    """
    aliases = list(LanguageModel.objects.values_list("alias", flat=True))
    if requested and requested not in aliases and "/" not in requested:
        known = f"use one of {', '.join(aliases)}" if aliases else "add it with `nexo-mail model add`"
        raise UsageProblem(f"There is no model named {requested!r}; {known}.")
    return (
        requested
        or variable("NEXO_MAIL_MODEL")
        or AgentModel.objects.filter(agent=agent).values_list("model__alias", flat=True).first()
        or LanguageModel.objects.filter(is_default=True).values_list("alias", flat=True).first()
    )


def model_named(name: str) -> LanguageModel:
    """Returns the stored model with that alias, else an unsaved one for a litellm id."""
    if is_gone(name):
        raise UsageProblem(f"The model {name} has been renamed or removed; start this again.")
    model = LanguageModel.objects.filter(alias=name).first() or LanguageModel(alias=name, litellm_id=name)
    # An address and key given for one model must not be sent along with another.
    if variable("NEXO_MAIL_MODEL") not in ("", name):
        return model
    if api_base := variable("NEXO_MAIL_API_BASE"):
        try:
            API_BASE(api_base)
        except ValidationError as error:
            raise UsageProblem(f"NEXO_MAIL_API_BASE is not usable. {error.message}") from None
        model.api_base = api_base
    if variable("NEXO_MAIL_API_KEY"):
        model.secret_variable = "NEXO_MAIL_API_KEY"
    return model


def chosen_model(agent: str) -> LanguageModel | None:
    return model_if_any(chosen_name(agent))


def model_if_any(name: str | None) -> LanguageModel | None:
    return model_named(name) if name and not is_gone(name) else None


def is_gone(name: str) -> bool:
    """Tells whether the name is an alias that no stored model has any more.

    litellm would take an old alias such as gpt-4o for an id, and send the mail to that provider.
    """
    is_id = "/" in name or name == variable("NEXO_MAIL_MODEL")
    return not is_id and not LanguageModel.objects.filter(alias=name).exists()


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()
